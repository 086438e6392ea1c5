// The mean of each bootstrap resample, given the drawn indices.
void bootstrap_means(long resamples, long n, double x[restrict n], int draws[restrict resamples][n],
                     double means[restrict resamples]) {
  for (long r = 0; r < resamples; r++) {
    double sum = 0;
    for (long i = 0; i < n; i++)
      sum += x[draws[r][i]];
    means[r] = sum / n;
  }
}
