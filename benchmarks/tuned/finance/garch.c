// The Gaussian log-likelihood of one series of returns under each of many GARCH(1,1) models.
#include <math.h>

void garch(long models, long days, double returns[restrict days], double omega[restrict models],
           double alpha[restrict models], double beta[restrict models],
           double likelihood[restrict models]) {
  for (long m = 0; m < models; m++) {
    double variance = omega[m] / (1 - alpha[m] - beta[m]), sum = 0;
    for (long d = 0; d < days; d++) {
      double square = returns[d] * returns[d];
      sum += log(variance) + square / variance;
      variance = omega[m] + alpha[m] * square + beta[m] * variance;
    }
    likelihood[m] = -0.5 * (sum + days * 1.8378770664093453);
  }
}
