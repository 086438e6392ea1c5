// European calls and puts by the Black-Scholes formula.
#include <math.h>

void black_scholes(long n, float rate, float spot[restrict n], float strike[restrict n],
                   float years[restrict n], float volatility[restrict n], float call[restrict n],
                   float put[restrict n]) {
  for (long i = 0; i < n; i++) {
    float sigma = volatility[i];
    float spread = sigma * sqrtf(years[i]);
    float d1 = (logf(spot[i] / strike[i]) + (rate + 0.5f * sigma * sigma) * years[i]) / spread;
    float d2 = d1 - spread;
    float n1 = 0.5f * (1.0f + erff(d1 * 0.70710678f));
    float n2 = 0.5f * (1.0f + erff(d2 * 0.70710678f));
    float present = strike[i] * expf(-rate * years[i]);
    call[i] = spot[i] * n1 - present * n2;
    put[i] = present * (1.0f - n2) - spot[i] * (1.0f - n1);
  }
}
