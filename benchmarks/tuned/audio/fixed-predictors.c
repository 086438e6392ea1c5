// A lossless audio encoder's choice of predictor: each block's absolute residuals of orders 0 to 4.
#include <stdlib.h>

void fixed_predictors(long blocks, long samples, short audio[restrict blocks][samples + 4][2],
                      int cost[restrict blocks][2][5]) {
  for (long n = 0; n < blocks; n++)
    for (long c = 0; c < 2; c++) {
      int sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0, sum4 = 0;
      for (long t = 4; t < samples + 4; t++) {
        int x0 = audio[n][t][c], x1 = audio[n][t - 1][c], x2 = audio[n][t - 2][c];
        int x3 = audio[n][t - 3][c], x4 = audio[n][t - 4][c];
        sum0 += abs(x0);
        sum1 += abs(x0 - x1);
        sum2 += abs(x0 - 2 * x1 + x2);
        sum3 += abs(x0 - 3 * x1 + 3 * x2 - x3);
        sum4 += abs(x0 - 4 * x1 + 6 * x2 - 4 * x3 + x4);
      }
      cost[n][c][0] = sum0;
      cost[n][c][1] = sum1;
      cost[n][c][2] = sum2;
      cost[n][c][3] = sum3;
      cost[n][c][4] = sum4;
    }
}
