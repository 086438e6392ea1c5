// The volatility of each portfolio, from the lower triangle of the assets' covariance matrix.
#include <math.h>

void portfolio_risk(long portfolios, long assets, double weights[restrict portfolios][assets],
                    double covariance[restrict assets][assets], double risk[restrict portfolios]) {
  for (long p = 0; p < portfolios; p++) {
    double variance = 0;
    for (long i = 0; i < assets; i++) {
      double shared = 0;
      for (long j = 0; j < i; j++)
        shared += covariance[i][j] * weights[p][j];
      variance += weights[p][i] * (2 * shared + covariance[i][i] * weights[p][i]);
    }
    risk[p] = sqrt(variance);
  }
}
