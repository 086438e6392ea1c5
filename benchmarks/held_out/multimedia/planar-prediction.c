// Planar intra prediction of 16x16 video blocks from their top and left neighbours.
#include <stdint.h>

void planar_prediction(long blocks, uint8_t top[restrict blocks][17],
                       uint8_t left[restrict blocks][17], uint8_t out[restrict blocks][16][16]) {
  for (long b = 0; b < blocks; b++)
    for (long y = 0; y < 16; y++)
      for (long x = 0; x < 16; x++) {
        int horizontal = (15 - x) * left[b][y] + (x + 1) * top[b][16];
        int vertical = (15 - y) * top[b][x] + (y + 1) * left[b][16];
        out[b][y][x] = (horizontal + vertical + 16) >> 5;
      }
}
