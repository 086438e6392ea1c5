// European puts by the Fourier-cosine method, from the characteristic function at each expiry.
#include <math.h>

void cosine_pricing(long expiries, long strikes, long terms, double low, double high,
                    double moneyness[restrict strikes],
                    double characteristic[restrict expiries][terms][2],
                    double payoff[restrict terms], double discount[restrict expiries],
                    double put[restrict expiries][strikes]) {
  for (long e = 0; e < expiries; e++)
    for (long s = 0; s < strikes; s++) {
      double sum = 0.0;
      for (long k = 0; k < terms; k++) {
        double angle = k * 3.141592653589793 / (high - low) * (moneyness[s] - low);
        double term = characteristic[e][k][0] * cos(angle) - characteristic[e][k][1] * sin(angle);
        sum += (k == 0 ? 0.5 : 1.0) * term * payoff[k];
      }
      put[e][s] = discount[e] * exp(-moneyness[s]) * sum;
    }
}
