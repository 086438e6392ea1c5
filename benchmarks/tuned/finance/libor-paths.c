// Forward rates along Monte Carlo paths of the one-factor LIBOR market model, on given draws.
#include <math.h>

void libor_paths(long paths, long rates, double tenor, double initial[restrict rates],
                 double volatility[restrict rates], double draw[restrict paths][rates],
                 double forward[restrict paths][rates]) {
  for (long p = 0; p < paths; p++) {
    for (long i = 0; i < rates; i++)
      forward[p][i] = initial[i];
    for (long t = 0; t < rates - 1; t++) {
      double shock = sqrt(tenor) * draw[p][t], drift = 0;
      for (long i = t + 1; i < rates; i++) {
        double sigma = volatility[i - t - 1], scaled = tenor * sigma;
        drift += scaled * forward[p][i] / (1 + tenor * forward[p][i]);
        forward[p][i] *= exp(scaled * drift + sigma * (shock - 0.5 * scaled));
      }
    }
  }
}
