// The lower triangle of C = alpha * A * transpose(A) + beta * C.
void syrk(long m, long n, double alpha, double beta, double C[restrict n][n],
          double A[restrict n][m]) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j <= i; j++)
      C[i][j] *= beta;
    for (long k = 0; k < m; k++)
      for (long j = 0; j <= i; j++)
        C[i][j] += alpha * A[i][k] * A[j][k];
  }
}
