// A rank-two update of A, then products with its transpose and with itself.
void gemver(long n, double alpha, double beta, double A[restrict n][n], double u1[restrict n],
            double v1[restrict n], double u2[restrict n], double v2[restrict n],
            double w[restrict n], double x[restrict n], double y[restrict n],
            double z[restrict n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      A[i][j] = A[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      x[i] = x[i] + beta * A[j][i] * y[j];
  for (long i = 0; i < n; i++)
    x[i] = x[i] + z[i];
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      w[i] = w[i] + alpha * A[i][j] * x[j];
}
