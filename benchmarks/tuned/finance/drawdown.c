// The final wealth and the deepest drawdown of each trading strategy, from its daily returns.
static float maxf(float a, float b) { return a > b ? a : b; }

void drawdown(long strategies, long days, float returns[restrict strategies][days],
              float final[restrict strategies], float deepest[restrict strategies]) {
  for (long s = 0; s < strategies; s++) {
    float wealth = 1, peak = 1, worst = 0;
    for (long d = 0; d < days; d++) {
      wealth *= 1 + returns[s][d];
      peak = maxf(peak, wealth);
      worst = maxf(worst, (peak - wealth) / peak);
    }
    final[s] = wealth;
    deepest[s] = worst;
  }
}
