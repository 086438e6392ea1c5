// Local response normalisation, channels first: each value against its five nearest channels.
#include <math.h>

static long minl(long a, long b) { return a < b ? a : b; }
static long maxl(long a, long b) { return a > b ? a : b; }

void response_norm(long batch, long channels, long pixels, float alpha,
                   float x[restrict batch][channels][pixels],
                   float y[restrict batch][channels][pixels]) {
  for (long n = 0; n < batch; n++)
    for (long c = 0; c < channels; c++)
      for (long p = 0; p < pixels; p++) {
        float squares = 0;
        for (long k = maxl(0, c - 2); k < minl(channels, c + 3); k++)
          squares += x[n][k][p] * x[n][k][p];
        float root = sqrtf(2 + alpha * squares);
        y[n][c][p] = x[n][c][p] / (root * sqrtf(root));
      }
}
