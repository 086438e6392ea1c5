// Rotates an image of 32-bit pixels clockwise by 90 degrees.
#include <stdint.h>

void rotate_image(long height, long width, uint32_t in[restrict height][width],
                  uint32_t out[restrict width][height]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      out[x][height - 1 - y] = in[y][x];
}
