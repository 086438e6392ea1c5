// The Kronecker product of two matrices.
void kronecker(long m, long n, long p, long q, double A[restrict m][n], double B[restrict p][q],
               double C[restrict m * p][n * q]) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < p; k++)
        for (long l = 0; l < q; l++)
          C[i * p + k][j * q + l] = A[i][j] * B[k][l];
}
