// The standard deviation of each asset's returns over a moving window, by two passes.
#include <math.h>

void rolling_volatility(long assets, long days, long window,
                        double returns[restrict assets][days + window - 1],
                        double volatility[restrict assets][days]) {
  for (long a = 0; a < assets; a++)
    for (long d = 0; d < days; d++) {
      double mean = 0;
      for (long k = 0; k < window; k++)
        mean += returns[a][d + k];
      mean /= window;
      double squares = 0;
      for (long k = 0; k < window; k++) {
        double gap = returns[a][d + k] - mean;
        squares += gap * gap;
      }
      volatility[a][d] = sqrt(squares / (window - 1));
    }
}
