// Applies the Householder reflection I - tau v v' to a matrix from the left.
void householder_apply(long m, long n, double tau, double v[restrict m], double A[restrict m][n]) {
  for (long j = 0; j < n; j++) {
    double dot = 0;
    for (long i = 0; i < m; i++)
      dot += v[i] * A[i][j];
    dot *= tau;
    for (long i = 0; i < m; i++)
      A[i][j] -= dot * v[i];
  }
}
