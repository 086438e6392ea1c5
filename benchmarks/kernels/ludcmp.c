// Solves A * x = b: LU factors in place, then forward and back substitution.
void ludcmp(long n, double A[restrict n][n], double b[restrict n], double x[restrict n],
            double y[restrict n]) {
  double w;
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < i; j++) {
      w = A[i][j];
      for (long k = 0; k < j; k++)
        w -= A[i][k] * A[k][j];
      A[i][j] = w / A[j][j];
    }
    for (long j = i; j < n; j++) {
      w = A[i][j];
      for (long k = 0; k < i; k++)
        w -= A[i][k] * A[k][j];
      A[i][j] = w;
    }
  }
  for (long i = 0; i < n; i++) {
    w = b[i];
    for (long j = 0; j < i; j++)
      w -= A[i][j] * y[j];
    y[i] = w;
  }
  for (long i = n - 1; i >= 0; i--) {
    w = y[i];
    for (long j = i + 1; j < n; j++)
      w -= A[i][j] * x[j];
    x[i] = w / A[i][i];
  }
}
