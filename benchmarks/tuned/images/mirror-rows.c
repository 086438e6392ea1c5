// Flips an 8-bit plane from left to right, in place.
#include <stdint.h>

void mirror_rows(long height, long width, uint8_t plane[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width / 2; x++) {
      uint8_t left = plane[y][x];
      plane[y][x] = plane[y][width - 1 - x];
      plane[y][width - 1 - x] = left;
    }
}
