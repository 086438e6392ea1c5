// CreditMetrics: a bond portfolio's value in each scenario, as asset returns move issuers' ratings.
#include <math.h>

void credit_migration(long scenarios, long issuers, float market[restrict scenarios],
                      float shock[restrict scenarios][issuers], float loading[restrict issuers],
                      unsigned char rating[restrict issuers], float gap[restrict 7][7],
                      float threshold[restrict 7][7], float worth[restrict issuers][8],
                      double value[restrict scenarios]) {
  for (long r = 0; r < 7; r++) {
    float level = -3.0f;
    for (long k = 0; k < 7; k++) {
      level += gap[r][k];
      threshold[r][k] = level;
    }
  }
  for (long s = 0; s < scenarios; s++) {
    double total = 0.0;
    for (long i = 0; i < issuers; i++) {
      float beta = loading[i];
      float assets = beta * market[s] + sqrtf(1.0f - beta * beta) * shock[s][i];
      int grade = 0;
      for (long k = 0; k < 7; k++)
        if (assets > threshold[rating[i]][k])
          grade++;
      total += worth[i][grade];
    }
    value[s] = total;
  }
}
