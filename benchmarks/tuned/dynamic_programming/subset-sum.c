// The totals that subsets of each list of weights reach, in one row of flags updated in place.
void subset_sum(long lists, long items, long target, int weight[restrict lists][items],
                unsigned char reachable[restrict lists][target + 1]) {
  for (long l = 0; l < lists; l++) {
    reachable[l][0] = 1;
    for (long i = 0; i < items; i++)
      for (long total = target; total >= weight[l][i]; total--)
        reachable[l][total] |= reachable[l][total - weight[l][i]];
  }
}
