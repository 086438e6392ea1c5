// Maps each pixel to the index of the nearest palette colour.
#include <stdint.h>

void palette_match(long pixels, long colours, uint8_t rgb[restrict pixels][3],
                   uint8_t palette[restrict colours][3], uint8_t out[restrict pixels]) {
  for (long i = 0; i < pixels; i++) {
    int best = 0, best_distance = 1000000;
    for (long c = 0; c < colours; c++) {
      int dr = rgb[i][0] - palette[c][0];
      int dg = rgb[i][1] - palette[c][1];
      int db = rgb[i][2] - palette[c][2];
      int distance = 2 * dr * dr + 4 * dg * dg + 3 * db * db;
      if (distance < best_distance) {
        best_distance = distance;
        best = c;
      }
    }
    out[i] = best;
  }
}
