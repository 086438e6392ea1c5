// The LU factors of A, in place, row by row and without pivoting.
void lu(long n, double A[restrict n][n]) {
  for (long i = 0; i < n; i++) {
    for (long j = 0; j < i; j++) {
      for (long k = 0; k < j; k++)
        A[i][j] -= A[i][k] * A[k][j];
      A[i][j] /= A[j][j];
    }
    for (long j = i; j < n; j++)
      for (long k = 0; k < i; k++)
        A[i][j] -= A[i][k] * A[k][j];
  }
}
