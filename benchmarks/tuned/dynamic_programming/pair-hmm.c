// A variant caller's pair HMM: the likelihood of each read given a haplotype, over all alignments.
void pair_hmm(long reads, long length, long bases, double open, double extend,
              unsigned char read[restrict reads][length], float error[restrict reads][length],
              unsigned char haplotype[restrict bases], double match[restrict length + 1][bases + 1],
              double insertion[restrict length + 1][bases + 1],
              double deletion[restrict length + 1][bases + 1], double likelihood[restrict reads]) {
  for (long j = 0; j <= bases; j++)
    deletion[0][j] = 1.0 / bases;
  for (long r = 0; r < reads; r++) {
    for (long i = 1; i <= length; i++)
      for (long j = 1; j <= bases; j++) {
        double wrong = error[r][i - 1];
        double prior = read[r][i - 1] == haplotype[j - 1] ? 1.0 - wrong : wrong / 3.0;
        double gaps = insertion[i - 1][j - 1] + deletion[i - 1][j - 1];
        match[i][j] = prior * ((1.0 - 2.0 * open) * match[i - 1][j - 1] + (1.0 - extend) * gaps);
        insertion[i][j] = open * match[i - 1][j] + extend * insertion[i - 1][j];
        deletion[i][j] = open * match[i][j - 1] + extend * deletion[i][j - 1];
      }
    double sum = 0.0;
    for (long j = 1; j <= bases; j++)
      sum += match[length][j] + insertion[length][j];
    likelihood[r] = sum;
  }
}
