// Pearson's correlation between the m columns of data.
#include <math.h>

void correlation(long m, long n, double count, double data[restrict n][m],
                 double corr[restrict m][m], double mean[restrict m], double stddev[restrict m]) {
  for (long j = 0; j < m; j++) {
    mean[j] = 0.0;
    for (long i = 0; i < n; i++)
      mean[j] += data[i][j];
    mean[j] /= count;
  }
  for (long j = 0; j < m; j++) {
    stddev[j] = 0.0;
    for (long i = 0; i < n; i++)
      stddev[j] += (data[i][j] - mean[j]) * (data[i][j] - mean[j]);
    stddev[j] /= count;
    stddev[j] = sqrt(stddev[j]);
    stddev[j] = stddev[j] <= 0.1 ? 1.0 : stddev[j];
  }
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) {
      data[i][j] -= mean[j];
      data[i][j] /= sqrt(count) * stddev[j];
    }
  for (long i = 0; i < m - 1; i++) {
    corr[i][i] = 1.0;
    for (long j = i + 1; j < m; j++) {
      corr[i][j] = 0.0;
      for (long k = 0; k < n; k++)
        corr[i][j] += data[k][i] * data[k][j];
      corr[j][i] = corr[i][j];
    }
  }
  corr[m - 1][m - 1] = 1.0;
}
