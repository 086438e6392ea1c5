// Each row of the tensor A is multiplied by the matrix C4, in place.
void doitgen(long nq, long nr, long np, double A[restrict nr][nq][np], double C4[restrict np][np],
             double sum[restrict np]) {
  for (long r = 0; r < nr; r++)
    for (long q = 0; q < nq; q++) {
      for (long p = 0; p < np; p++) {
        sum[p] = 0.0;
        for (long s = 0; s < np; s++)
          sum[p] += A[r][q][s] * C4[s][p];
      }
      for (long p = 0; p < np; p++)
        A[r][q][p] = sum[p];
    }
}
