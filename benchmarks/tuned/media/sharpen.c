// Sharpens a greyscale image with a five-point kernel.
#include <stdint.h>

void sharpen(long height, long width, uint8_t in[restrict height][width],
             uint8_t out[restrict height][width]) {
  for (long y = 1; y < height - 1; y++)
    for (long x = 1; x < width - 1; x++) {
      int value = 5 * in[y][x] - in[y - 1][x] - in[y + 1][x] - in[y][x - 1] - in[y][x + 1];
      out[y][x] = value < 0 ? 0 : value > 255 ? 255 : value;
    }
}
