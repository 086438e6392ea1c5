// The yield of each bond from its price and cash flows, by eight steps of Newton's method.
void bond_yields(long bonds, long periods, double flows[restrict bonds][periods],
                 double price[restrict bonds], double yields[restrict bonds]) {
  for (long b = 0; b < bonds; b++) {
    double rate = 0.02;
    for (long round = 0; round < 8; round++) {
      double factor = 1 / (1 + rate), discount = 1, value = 0, slope = 0;
      for (long p = 0; p < periods; p++) {
        discount *= factor;
        value += flows[b][p] * discount;
        slope += (p + 1) * flows[b][p] * discount;
      }
      rate += (value - price[b]) / (slope * factor);
    }
    yields[b] = rate;
  }
}
