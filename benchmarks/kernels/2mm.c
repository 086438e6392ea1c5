// D = alpha * A * B * C + beta * D.
void two_mm(long ni, long nj, long nk, long nl, double alpha, double beta,
            double tmp[restrict ni][nj], double A[restrict ni][nk], double B[restrict nk][nj],
            double C[restrict nj][nl], double D[restrict ni][nl]) {
  for (long i = 0; i < ni; i++)
    for (long j = 0; j < nj; j++) {
      tmp[i][j] = 0.0;
      for (long k = 0; k < nk; k++)
        tmp[i][j] += alpha * A[i][k] * B[k][j];
    }
  for (long i = 0; i < ni; i++)
    for (long j = 0; j < nl; j++) {
      D[i][j] *= beta;
      for (long k = 0; k < nj; k++)
        D[i][j] += tmp[i][k] * C[k][j];
    }
}
