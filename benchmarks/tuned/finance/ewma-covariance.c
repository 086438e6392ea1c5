// The exponentially weighted covariance of assets' returns, and a portfolio's variance each day.
void ewma_covariance(long days, long assets, float decay, float returns[restrict days][assets],
                     float holding[restrict assets], float covariance[restrict assets][assets],
                     float variance[restrict days]) {
  for (long d = 0; d < days; d++) {
    for (long i = 0; i < assets; i++)
      for (long j = 0; j < assets; j++)
        covariance[i][j] = decay * covariance[i][j] + (1 - decay) * returns[d][i] * returns[d][j];
    float total = 0;
    for (long i = 0; i < assets; i++) {
      float row = 0;
      for (long j = 0; j < assets; j++)
        row += covariance[i][j] * holding[j];
      total += holding[i] * row;
    }
    variance[d] = total;
  }
}
