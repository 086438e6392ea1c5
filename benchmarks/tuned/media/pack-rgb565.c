// Packs 24-bit RGB pixels into the 16-bit format of a display.
#include <stdint.h>

void pack_rgb565(long pixels, uint8_t rgb[restrict 3 * pixels], uint16_t out[restrict pixels]) {
  for (long i = 0; i < pixels; i++) {
    int red = rgb[3 * i], green = rgb[3 * i + 1], blue = rgb[3 * i + 2];
    out[i] = (red >> 3) << 11 | (green >> 2) << 5 | blue >> 3;
  }
}
