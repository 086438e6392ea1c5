// Hagan's SABR implied volatility for each expiry's parameters, at each strike.
#include <math.h>

void sabr(long smiles, long strikes, double beta, double forward[restrict smiles],
          double expiry[restrict smiles], double alpha[restrict smiles],
          double rho[restrict smiles], double nu[restrict smiles], double strike[restrict strikes],
          double volatility[restrict smiles][strikes]) {
  for (long s = 0; s < smiles; s++)
    for (long k = 0; k < strikes; k++) {
      double a = alpha[s], r = rho[s], v = nu[s], rest = 1 - beta;
      double money = log(forward[s] / strike[k]), level = pow(forward[s] * strike[k], rest / 2);
      double z = v / a * level * money;
      double x = log((sqrt(1 - 2 * r * z + z * z) + z - r) / (1 - r));
      double skew = rest * rest * money * money;
      double drift = rest * rest * a * a / (24 * level * level) + r * beta * v * a / (4 * level) +
                     (2 - 3 * r * r) * v * v / 24;
      double ratio = fabs(z) < 1e-8 ? 1.0 : z / x;
      volatility[s][k] =
          a * ratio * (1 + drift * expiry[s]) / (level * (1 + skew / 24 + skew * skew / 1920));
    }
}
