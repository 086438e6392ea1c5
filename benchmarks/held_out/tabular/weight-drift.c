// The daily weights of a buy-and-hold portfolio, as its assets' returns move them.
void weight_drift(long days, long assets, double returns[restrict days][assets],
                  double weights[restrict days + 1][assets]) {
  for (long d = 0; d < days; d++) {
    double total = 0;
    for (long a = 0; a < assets; a++) {
      weights[d + 1][a] = weights[d][a] * (1 + returns[d][a]);
      total += weights[d + 1][a];
    }
    for (long a = 0; a < assets; a++)
      weights[d + 1][a] /= total;
  }
}
