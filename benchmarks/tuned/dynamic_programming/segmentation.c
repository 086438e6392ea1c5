// The best split of a series into constant pieces: the least squared error for each count of them.
static double mind(double a, double b) { return a < b ? a : b; }

void segmentation(long n, long pieces, double x[restrict n], double sum[restrict n + 1],
                  double squares[restrict n + 1], double least[restrict pieces][n + 1]) {
  sum[0] = 0;
  squares[0] = 0;
  for (long i = 0; i < n; i++) {
    sum[i + 1] = sum[i] + x[i];
    squares[i + 1] = squares[i] + x[i] * x[i];
  }
  for (long j = 1; j <= n; j++)
    least[0][j] = squares[j] - sum[j] * sum[j] / j;
  for (long p = 1; p < pieces; p++)
    for (long j = p + 1; j <= n; j++) {
      double best = 1e300;
      for (long i = p; i < j; i++) {
        double total = sum[j] - sum[i];
        double error = squares[j] - squares[i] - total * total / (j - i);
        best = mind(best, least[p - 1][i] + error);
      }
      least[p][j] = best;
    }
}
