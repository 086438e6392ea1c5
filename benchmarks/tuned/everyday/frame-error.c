// The mean squared error between a source frame and its decoded copy, for PSNR.
#include <stdint.h>

void frame_error(long height, long width, uint8_t source[restrict height][width],
                 uint8_t decoded[restrict height][width], double mse[restrict 1]) {
  uint64_t total = 0;
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int error = source[y][x] - decoded[y][x];
      total += error * error;
    }
  mse[0] = (double)total / (height * width);
}
