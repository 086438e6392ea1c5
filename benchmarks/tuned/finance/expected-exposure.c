// The expected exposure to each counterparty at each date: its trades netted, less collateral.
static double maxd(double a, double b) { return a > b ? a : b; }

void expected_exposure(long dates, long paths, long trades, long parties,
                       int party[restrict trades], float worth[restrict dates][paths][trades],
                       float collateral[restrict parties], double net[restrict parties],
                       double exposure[restrict parties][dates]) {
  for (long d = 0; d < dates; d++) {
    for (long c = 0; c < parties; c++)
      exposure[c][d] = 0;
    for (long p = 0; p < paths; p++) {
      for (long c = 0; c < parties; c++)
        net[c] = 0;
      for (long t = 0; t < trades; t++)
        net[party[t]] += worth[d][p][t];
      for (long c = 0; c < parties; c++)
        exposure[c][d] += maxd(net[c] - collateral[c], 0) / paths;
    }
  }
}
