// B = alpha * transpose(A) * B, for a lower triangular A with a unit diagonal.
void trmm(long m, long n, double alpha, double A[restrict m][m], double B[restrict m][n]) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      for (long k = i + 1; k < m; k++)
        B[i][j] += A[k][i] * B[k][j];
      B[i][j] = alpha * B[i][j];
    }
}
