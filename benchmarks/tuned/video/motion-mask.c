// Sigma-delta background subtraction: each pixel's running median and spread over 8-bit video.
#include <stdlib.h>

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void motion_mask(long frames, long height, long width,
                 unsigned char video[restrict frames][height][width],
                 unsigned char background[restrict height][width],
                 unsigned char spread[restrict height][width],
                 unsigned char moving[restrict frames][height][width]) {
  for (long f = 0; f < frames; f++)
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        int pixel = video[f][y][x], level = background[y][x], noise = spread[y][x];
        level += (pixel > level) - (pixel < level);
        int gap = abs(pixel - level);
        if (gap != 0)
          noise += (2 * gap > noise) - (2 * gap < noise);
        noise = min(max(noise, 2), 255);
        background[y][x] = level;
        spread[y][x] = noise;
        moving[f][y][x] = gap >= noise ? 255 : 0;
      }
}
