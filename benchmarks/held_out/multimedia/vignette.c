// Darkens an RGB image towards its corners, in place.
#include <stdint.h>

void vignette(long height, long width, float strength, uint8_t image[restrict height][width][3]) {
  float cx = width * 0.5f, cy = height * 0.5f;
  float scale = strength / (cx * cx + cy * cy);
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      float dx = x - cx, dy = y - cy;
      float gain = 1 - scale * (dx * dx + dy * dy);
      for (long c = 0; c < 3; c++)
        image[y][x][c] = (uint8_t)(image[y][x][c] * gain + 0.5f);
    }
}
