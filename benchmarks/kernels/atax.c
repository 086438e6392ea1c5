// y = transpose(A) * (A * x).
void atax(long m, long n, double A[restrict m][n], double x[restrict n], double y[restrict n],
          double tmp[restrict m]) {
  for (long i = 0; i < n; i++)
    y[i] = 0.0;
  for (long i = 0; i < m; i++) {
    tmp[i] = 0.0;
    for (long j = 0; j < n; j++)
      tmp[i] = tmp[i] + A[i][j] * x[j];
    for (long j = 0; j < n; j++)
      y[j] = y[j] + A[i][j] * tmp[i];
  }
}
