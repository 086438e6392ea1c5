// Calibrates a sensor image: subtracts the dark frame and applies each pixel's gain.
#include <stdint.h>

void flat_field(long height, long width, uint16_t raw[restrict height][width],
                uint16_t dark[restrict height][width], float gain[restrict height][width],
                float out[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int signal = raw[y][x] - dark[y][x];
      if (signal < 0)
        signal = 0;
      out[y][x] = signal * gain[y][x];
    }
}
