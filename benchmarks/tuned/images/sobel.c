// The Sobel edge strength of an 8-bit image, as the sum of the gradients' magnitudes.
#include <stdlib.h>

static int min(int a, int b) { return a < b ? a : b; }

void sobel(long height, long width, unsigned char in[restrict height][width],
           unsigned char out[restrict height][width]) {
  for (long y = 1; y < height - 1; y++)
    for (long x = 1; x < width - 1; x++) {
      int across = in[y - 1][x + 1] + 2 * in[y][x + 1] + in[y + 1][x + 1] - in[y - 1][x - 1] -
                   2 * in[y][x - 1] - in[y + 1][x - 1];
      int down = in[y + 1][x - 1] + 2 * in[y + 1][x] + in[y + 1][x + 1] - in[y - 1][x - 1] -
                 2 * in[y - 1][x] - in[y - 1][x + 1];
      out[y][x] = min((abs(across) + abs(down)) >> 2, 255);
    }
}
