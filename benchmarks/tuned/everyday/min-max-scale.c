// Rescales each column of a table to the range from 0 to 1, in place.
void min_max_scale(long rows, long columns, double x[restrict rows][columns]) {
  for (long j = 0; j < columns; j++) {
    double low = x[0][j], high = x[0][j];
    for (long i = 1; i < rows; i++) {
      if (x[i][j] < low)
        low = x[i][j];
      if (x[i][j] > high)
        high = x[i][j];
    }
    for (long i = 0; i < rows; i++)
      x[i][j] = (x[i][j] - low) / (high - low);
  }
}
