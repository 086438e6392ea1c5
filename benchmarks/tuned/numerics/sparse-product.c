// The product of a sparse matrix, stored row after row, and a vector.
void sparse_product(long rows, int count[restrict rows], int column[restrict 15 * rows],
                    double value[restrict 15 * rows], double x[restrict rows],
                    double y[restrict rows]) {
  long start = 0;
  for (long i = 0; i < rows; i++) {
    long end = start + count[i];
    double total = 0;
    for (long k = start; k < end; k++)
      total += value[k] * x[column[k]];
    y[i] = total;
    start = end;
  }
}
