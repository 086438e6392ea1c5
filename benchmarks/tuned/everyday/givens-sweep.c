// Applies a sequence of Givens rotations to adjacent rows of a matrix.
void givens_sweep(long rows, long columns, double cosine[restrict rows], double sine[restrict rows],
                  double A[restrict rows][columns]) {
  for (long i = 0; i < rows - 1; i++) {
    double c = cosine[i], s = sine[i];
    for (long j = 0; j < columns; j++) {
      double upper = A[i][j], lower = A[i + 1][j];
      A[i][j] = c * upper + s * lower;
      A[i + 1][j] = c * lower - s * upper;
    }
  }
}
