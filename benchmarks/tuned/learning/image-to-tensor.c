// Converts an interleaved 8-bit image to a normalised planar tensor.
#include <stdint.h>

void image_to_tensor(long height, long width, uint8_t image[restrict height][width][3],
                     float mean[restrict 3], float deviation[restrict 3],
                     float tensor[restrict 3][height][width]) {
  for (long c = 0; c < 3; c++)
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++)
        tensor[c][y][x] = (image[y][x][c] / 255.0f - mean[c]) / deviation[c];
}
