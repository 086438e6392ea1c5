// Implicit vertical diffusion in each column of an atmosphere model, by the Thomas algorithm.
void tridiagonal(long columns, long levels, double below[restrict columns][levels],
                 double diagonal[restrict columns][levels], double above[restrict columns][levels],
                 double x[restrict columns][levels], double ratio[restrict levels]) {
  for (long c = 0; c < columns; c++) {
    ratio[0] = above[c][0] / diagonal[c][0];
    x[c][0] /= diagonal[c][0];
    for (long k = 1; k < levels; k++) {
      double pivot = diagonal[c][k] - below[c][k] * ratio[k - 1];
      ratio[k] = above[c][k] / pivot;
      x[c][k] = (x[c][k] - below[c][k] * x[c][k - 1]) / pivot;
    }
    for (long k = levels - 2; k >= 0; k--)
      x[c][k] -= ratio[k] * x[c][k + 1];
  }
}
