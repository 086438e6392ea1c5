// G = (A * B) * (C * D).
void three_mm(long ni, long nj, long nk, long nl, long nm, double E[restrict ni][nj],
              double A[restrict ni][nk], double B[restrict nk][nj], double F[restrict nj][nl],
              double C[restrict nj][nm], double D[restrict nm][nl], double G[restrict ni][nl]) {
  for (long i = 0; i < ni; i++)
    for (long j = 0; j < nj; j++) {
      E[i][j] = 0.0;
      for (long k = 0; k < nk; k++)
        E[i][j] += A[i][k] * B[k][j];
    }
  for (long i = 0; i < nj; i++)
    for (long j = 0; j < nl; j++) {
      F[i][j] = 0.0;
      for (long k = 0; k < nm; k++)
        F[i][j] += C[i][k] * D[k][j];
    }
  for (long i = 0; i < ni; i++)
    for (long j = 0; j < nl; j++) {
      G[i][j] = 0.0;
      for (long k = 0; k < nj; k++)
        G[i][j] += E[i][k] * F[k][j];
    }
}
