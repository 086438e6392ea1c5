// Stochastic inventory control: the least expected cost and the best order at each level of stock.
static long minl(long a, long b) { return a < b ? a : b; }
static long maxl(long a, long b) { return a > b ? a : b; }

void inventory(long periods, long levels, long orders, long demands, float fixed, float unit,
               float holding, float shortage, float chance[restrict periods][demands],
               float cost[restrict periods + 1][levels], int order[restrict periods][levels]) {
  for (long t = periods - 1; t >= 0; t--)
    for (long s = 0; s < levels; s++) {
      float best = 1e30f;
      int choice = 0;
      for (long q = 0; q < minl(orders, levels - s); q++) {
        float total = q > 0 ? fixed + unit * q : 0;
        for (long d = 0; d < demands; d++) {
          long left = maxl(s + q - d, 0), unmet = maxl(d - s - q, 0);
          total += chance[t][d] * (holding * left + shortage * unmet + cost[t + 1][left]);
        }
        if (total < best) {
          best = total;
          choice = q;
        }
      }
      cost[t][s] = best;
      order[t][s] = choice;
    }
}
