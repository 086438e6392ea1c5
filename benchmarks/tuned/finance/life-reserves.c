// The reserve of each endowment policy in each year, backwards from maturity through a life table.
void life_reserves(long policies, long years, unsigned char age[restrict policies],
                   unsigned char smoker[restrict policies], double assured[restrict policies],
                   double premium[restrict policies], double mortality[restrict years + 60][2],
                   double discount[restrict years], double reserve[restrict policies][years + 1]) {
  for (long p = 0; p < policies; p++) {
    reserve[p][years] = assured[p];
    for (long t = years - 1; t >= 0; t--) {
      double q = mortality[age[p] + t][smoker[p]];
      reserve[p][t] = discount[t] * (q * assured[p] + (1.0 - q) * reserve[p][t + 1]) - premium[p];
    }
  }
}
