// Clearing margin: each account's worst loss over sixteen scenarios, from its 16-bit positions.
void scenario_margin(long accounts, long contracts, short position[restrict accounts][contracts],
                     short loss[restrict contracts][16], int margin[restrict accounts],
                     unsigned char worst[restrict accounts]) {
  for (long a = 0; a < accounts; a++) {
    int deepest = 0, which = 0;
    for (long s = 0; s < 16; s++) {
      int total = 0;
      for (long c = 0; c < contracts; c++)
        total += position[a][c] * loss[c][s];
      if (total > deepest) {
        deepest = total;
        which = s;
      }
    }
    margin[a] = deepest;
    worst[a] = which;
  }
}
