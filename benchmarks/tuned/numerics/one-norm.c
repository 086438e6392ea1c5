// The 1-norm of a matrix: the largest sum of absolute values in a column.
#include <math.h>

void one_norm(long rows, long columns, double A[restrict rows][columns],
              double result[restrict 1]) {
  double norm = 0;
  for (long j = 0; j < columns; j++) {
    double total = 0;
    for (long i = 0; i < rows; i++)
      total += fabs(A[i][j]);
    if (total > norm)
      norm = total;
  }
  result[0] = norm;
}
