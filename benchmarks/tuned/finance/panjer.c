// Panjer's recursion: the distribution of each insurance line's total claims, under Poisson counts.
#include <math.h>

void panjer(long lines, long amounts, double rate[restrict lines],
            double severity[restrict lines][amounts], double total[restrict lines][amounts]) {
  for (long l = 0; l < lines; l++) {
    total[l][0] = exp(rate[l] * (severity[l][0] - 1));
    for (long s = 1; s < amounts; s++) {
      double sum = 0;
      for (long k = 1; k <= s; k++)
        sum += k * severity[l][k] * total[l][s - k];
      total[l][s] = rate[l] / s * sum;
    }
  }
}
