// Dequantises 8x8 blocks of video coefficients with a weighting matrix, and clamps them.
#include <stdint.h>

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void dequantise_blocks(long blocks, int scale, int16_t level[restrict blocks][64],
                       uint8_t matrix[restrict 64], int16_t coefficient[restrict blocks][64]) {
  for (long b = 0; b < blocks; b++)
    for (long k = 0; k < 64; k++) {
      int value = level[b][k] * matrix[k] * scale / 16;
      coefficient[b][k] = min(max(value, -2048), 2047);
    }
}
