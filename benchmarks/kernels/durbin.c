// Durbin's recursion for the Toeplitz system of the autocorrelations r.
void durbin(long n, double r[restrict n], double y[restrict n], double z[restrict n]) {
  y[0] = -r[0];
  double beta = 1.0;
  double alpha = -r[0];
  for (long k = 1; k < n; k++) {
    beta = (1.0 - alpha * alpha) * beta;
    double sum = 0.0;
    for (long i = 0; i < k; i++)
      sum += r[k - i - 1] * y[i];
    alpha = -(r[k] + sum) / beta;
    for (long i = 0; i < k; i++)
      z[i] = y[i] + alpha * y[k - i - 1];
    for (long i = 0; i < k; i++)
      y[i] = z[i];
    y[k] = alpha;
  }
}
