// Kendall's rank correlation of each share's returns with the market's, in whole basis points.
void rank_correlation(long shares, long days, short returns[restrict shares][days],
                      short market[restrict days], float tau[restrict shares]) {
  for (long s = 0; s < shares; s++) {
    int balance = 0;
    for (long i = 0; i < days; i++)
      for (long j = i + 1; j < days; j++) {
        int product = (returns[s][i] - returns[s][j]) * (market[i] - market[j]);
        balance += (product > 0) - (product < 0);
      }
    tau[s] = 2.0f * balance / (days * (days - 1));
  }
}
