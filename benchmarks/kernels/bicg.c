// The two products of a BiCG step: s = transpose(A) * r and q = A * p.
void bicg(long m, long n, double A[restrict n][m], double s[restrict m], double q[restrict n],
          double p[restrict m], double r[restrict n]) {
  for (long i = 0; i < m; i++)
    s[i] = 0.0;
  for (long i = 0; i < n; i++) {
    q[i] = 0.0;
    for (long j = 0; j < m; j++) {
      s[j] = s[j] + r[i] * A[i][j];
      q[i] = q[i] + A[i][j] * p[j];
    }
  }
}
