// The egg-dropping puzzle: the fewest trials in the worst case, for each count of eggs and floors.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void egg_drop(long eggs, long floors, short trials[restrict eggs][floors + 1]) {
  for (long f = 0; f <= floors; f++)
    trials[0][f] = f;
  for (long e = 1; e < eggs; e++) {
    trials[e][0] = 0;
    for (long f = 1; f <= floors; f++) {
      int best = 32767;
      for (long drop = 1; drop <= f; drop++)
        best = min(best, 1 + max(trials[e - 1][drop - 1], trials[e][f - drop]));
      trials[e][f] = best;
    }
  }
}
