// Pearson's chi-square statistic of a contingency table.
#include <stdint.h>

void chi_square(long rows, long columns, int observed[restrict rows][columns],
                int row_total[restrict rows], int column_total[restrict columns],
                double result[restrict 1]) {
  int64_t total = 0;
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++) {
      row_total[i] += observed[i][j];
      column_total[j] += observed[i][j];
      total += observed[i][j];
    }
  double statistic = 0;
  for (long i = 0; i < rows; i++)
    for (long j = 0; j < columns; j++) {
      double expected = (double)row_total[i] * column_total[j] / total;
      double deviation = observed[i][j] - expected;
      statistic += deviation * deviation / expected;
    }
  result[0] = statistic;
}
