// The normal equations of least-squares Monte Carlo at each date, over the paths in the money.
void exercise_regression(long dates, long paths, float strike, float price[restrict dates][paths],
                         float cash[restrict dates][paths], double basis[restrict 4],
                         double gram[restrict dates][4][4], double moment[restrict dates][4]) {
  for (long d = 0; d < dates; d++) {
    for (long i = 0; i < 4; i++) {
      moment[d][i] = 0;
      for (long j = 0; j < 4; j++)
        gram[d][i][j] = 0;
    }
    for (long p = 0; p < paths; p++)
      if (price[d][p] < strike) {
        basis[0] = 1;
        for (long i = 1; i < 4; i++)
          basis[i] = basis[i - 1] * price[d][p];
        for (long i = 0; i < 4; i++) {
          moment[d][i] += basis[i] * cash[d][p];
          for (long j = 0; j < 4; j++)
            gram[d][i][j] += basis[i] * basis[j];
        }
      }
  }
}
