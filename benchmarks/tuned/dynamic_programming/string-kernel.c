// The subsequence kernel of two texts: their common subsequences of each length, with gaps damped.
void string_kernel(long n, long m, long lengths, double decay, unsigned char first[restrict n],
                   unsigned char second[restrict m],
                   double prefix[restrict lengths + 1][n + 1][m + 1],
                   double similarity[restrict lengths]) {
  for (long i = 0; i <= n; i++)
    for (long j = 0; j <= m; j++)
      prefix[0][i][j] = 1.0;
  for (long l = 1; l <= lengths; l++) {
    double total = 0.0;
    for (long j = 0; j <= m; j++)
      prefix[l][0][j] = 0.0;
    for (long i = 1; i <= n; i++) {
      double row = 0.0;
      prefix[l][i][0] = 0.0;
      for (long j = 1; j <= m; j++) {
        row *= decay;
        if (first[i - 1] == second[j - 1]) {
          double extended = decay * decay * prefix[l - 1][i - 1][j - 1];
          row += extended;
          total += extended;
        }
        prefix[l][i][j] = decay * prefix[l][i - 1][j] + row;
      }
    }
    similarity[l - 1] = total;
  }
}
