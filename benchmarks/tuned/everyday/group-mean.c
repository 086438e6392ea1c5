// The mean of a column for each value of an integer key.
void group_mean(long rows, long groups, int key[restrict rows], double value[restrict rows],
                double total[restrict groups], int count[restrict groups],
                double mean[restrict groups]) {
  for (long i = 0; i < rows; i++) {
    total[key[i]] += value[i];
    count[key[i]]++;
  }
  for (long g = 0; g < groups; g++)
    mean[g] = count[g] > 0 ? total[g] / count[g] : 0;
}
