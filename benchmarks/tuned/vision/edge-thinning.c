// Canny's edge thinning: a pixel stays where its strength peaks along its interleaved gradient.
#include <stdlib.h>

static int max(int a, int b) { return a > b ? a : b; }

void edge_thinning(long height, long width, int low, int high,
                   short gradient[restrict height][width][2],
                   short strength[restrict height][width],
                   unsigned char edge[restrict height][width]) {
  for (long y = 1; y < height - 1; y++)
    for (long x = 1; x < width - 1; x++) {
      int gx = gradient[y][x][0], gy = gradient[y][x][1], rival = 0;
      if (abs(gy) * 128 < abs(gx) * 53)
        rival = max(strength[y][x - 1], strength[y][x + 1]);
      else if (abs(gy) * 128 > abs(gx) * 309)
        rival = max(strength[y - 1][x], strength[y + 1][x]);
      else if (gx * gy > 0)
        rival = max(strength[y - 1][x - 1], strength[y + 1][x + 1]);
      else
        rival = max(strength[y - 1][x + 1], strength[y + 1][x - 1]);
      int here = strength[y][x];
      edge[y][x] = here < rival || here < low ? 0 : here < high ? 1 : 2;
    }
}
