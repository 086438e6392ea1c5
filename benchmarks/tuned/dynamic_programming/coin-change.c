// The fewest coins that make each amount, in each of several currencies, with any coin reused.
static int min(int a, int b) { return a < b ? a : b; }

void coin_change(long currencies, long coins, long amounts, int coin[restrict currencies][coins],
                 short fewest[restrict currencies][amounts]) {
  for (long c = 0; c < currencies; c++) {
    fewest[c][0] = 0;
    for (long a = 1; a < amounts; a++)
      fewest[c][a] = 30000;
    for (long k = 0; k < coins; k++) {
      long worth = coin[c][k];
      for (long a = worth; a < amounts; a++)
        fewest[c][a] = min(fewest[c][a], fewest[c][a - worth] + 1);
    }
  }
}
