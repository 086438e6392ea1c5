// Dynamic time warping of two sequences of 13 cepstral coefficients each.
#include <math.h>

void time_warp(long m, long n, float a[restrict m][13], float b[restrict n][13],
               float cost[restrict m + 1][n + 1]) {
  cost[0][0] = 0;
  for (long i = 1; i <= m; i++)
    cost[i][0] = 1e30f;
  for (long j = 1; j <= n; j++)
    cost[0][j] = 1e30f;
  for (long i = 1; i <= m; i++)
    for (long j = 1; j <= n; j++) {
      float distance = 0;
      for (long k = 0; k < 13; k++) {
        float gap = a[i - 1][k] - b[j - 1][k];
        distance += gap * gap;
      }
      float least = cost[i - 1][j - 1];
      least = cost[i - 1][j] < least ? cost[i - 1][j] : least;
      least = cost[i][j - 1] < least ? cost[i][j - 1] : least;
      cost[i][j] = sqrtf(distance) + least;
    }
}
