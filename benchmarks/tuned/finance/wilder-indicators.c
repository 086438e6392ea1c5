// Wilder's average true range and relative strength, from interleaved open, high, low and close.
#include <math.h>

static float maxf(float a, float b) { return a > b ? a : b; }

void wilder_indicators(long assets, long days, float bar[restrict assets][days + 1][4],
                       float range[restrict assets][days], float strength[restrict assets][days]) {
  for (long a = 0; a < assets; a++) {
    float average = 0, gain = 1e-3f, loss = 1e-3f;
    for (long d = 0; d < days; d++) {
      float before = bar[a][d][3], high = bar[a][d + 1][1], low = bar[a][d + 1][2];
      float change = bar[a][d + 1][3] - before;
      float reach = maxf(high - low, maxf(fabsf(high - before), fabsf(low - before)));
      average = (13 * average + reach) / 14;
      gain = (13 * gain + maxf(change, 0)) / 14;
      loss = (13 * loss + maxf(-change, 0)) / 14;
      range[a][d] = average;
      strength[a][d] = 100 * gain / (gain + loss);
    }
  }
}
