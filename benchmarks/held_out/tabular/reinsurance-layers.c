// The annual recovery from an excess-of-loss reinsurance layer in each simulated year.
void reinsurance_layers(long years, long events, double retention, double limit,
                        double annual_limit, double loss[restrict years][events],
                        double recovery[restrict years]) {
  for (long y = 0; y < years; y++) {
    double total = 0;
    for (long e = 0; e < events; e++) {
      double excess = loss[y][e] - retention;
      if (excess > 0)
        total += excess < limit ? excess : limit;
    }
    recovery[y] = total < annual_limit ? total : annual_limit;
  }
}
