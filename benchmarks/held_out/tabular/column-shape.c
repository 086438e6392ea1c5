// The skewness and excess kurtosis of each column of a row-major table.
#include <math.h>

void column_shape(long rows, long columns, double x[restrict rows][columns],
                  double skewness[restrict columns], double kurtosis[restrict columns]) {
  for (long j = 0; j < columns; j++) {
    double mean = 0;
    for (long i = 0; i < rows; i++)
      mean += x[i][j];
    mean /= rows;
    double m2 = 0, m3 = 0, m4 = 0;
    for (long i = 0; i < rows; i++) {
      double d = x[i][j] - mean;
      m2 += d * d;
      m3 += d * d * d;
      m4 += d * d * d * d;
    }
    double variance = m2 / rows;
    skewness[j] = m3 / rows / (variance * sqrt(variance));
    kurtosis[j] = m4 / rows / (variance * variance) - 3;
  }
}
