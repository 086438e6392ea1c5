// Per-channel quantisation of activations to int8, channels last, from each channel's range.
#include <math.h>

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void quantise(long pixels, long channels, float x[restrict pixels][channels],
              float scale[restrict channels], int zero[restrict channels],
              signed char q[restrict pixels][channels]) {
  for (long c = 0; c < channels; c++) {
    float low = 0, high = 0;
    for (long p = 0; p < pixels; p++) {
      low = minf(low, x[p][c]);
      high = maxf(high, x[p][c]);
    }
    scale[c] = maxf(high - low, 1e-6f) / 255;
    zero[c] = (int)floorf(0.5f - low / scale[c]) - 128;
  }
  for (long p = 0; p < pixels; p++)
    for (long c = 0; c < channels; c++) {
      int level = (int)floorf(x[p][c] / scale[c] + 0.5f) + zero[c];
      q[p][c] = min(max(level, -128), 127);
    }
}
