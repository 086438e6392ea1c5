// C = alpha * A * B + beta * C, for a symmetric A given by its lower triangle.
void symm(long m, long n, double alpha, double beta, double C[restrict m][n],
          double A[restrict m][m], double B[restrict m][n]) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0.0;
      for (long k = 0; k < i; k++) {
        C[k][j] += alpha * B[i][j] * A[i][k];
        sum += B[k][j] * A[i][k];
      }
      C[i][j] = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * sum;
    }
}
