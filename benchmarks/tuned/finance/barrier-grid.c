// Up-and-out calls under local volatility, by explicit finite differences backwards from expiry.
static float maxf(float a, float b) { return a > b ? a : b; }

void barrier_grid(long options, long steps, long nodes, float dt, float rate, float ds,
                  float strike[restrict options], float volatility[restrict steps][nodes],
                  float next[restrict nodes], float value[restrict options][nodes]) {
  for (long o = 0; o < options; o++) {
    for (long i = 0; i < nodes - 1; i++)
      value[o][i] = maxf(i * ds - strike[o], 0.01f);
    value[o][nodes - 1] = 0;
    for (long t = steps - 1; t >= 0; t--) {
      for (long i = 1; i < nodes - 1; i++) {
        float spread = volatility[t][i] * i, diffusion = spread * spread, drift = rate * i;
        next[i] = 0.5f * dt * (diffusion - drift) * value[o][i - 1] +
                  (1 - dt * (diffusion + rate)) * value[o][i] +
                  0.5f * dt * (diffusion + drift) * value[o][i + 1];
      }
      value[o][0] *= 1 - rate * dt;
      for (long i = 1; i < nodes - 1; i++)
        value[o][i] = next[i];
    }
  }
}
