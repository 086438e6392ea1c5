// A Ho-Lee tree of short rates fitted to each forward curve, by forward induction of state prices.
void short_rate_tree(long curves, long steps, double dt, double forward[restrict curves][steps],
                     double ratio[restrict curves], double price[restrict steps + 1][steps + 1],
                     double discounted[restrict steps], double lowest[restrict curves][steps]) {
  for (long c = 0; c < curves; c++) {
    // The volatility is given as the ratio of neighbouring nodes' discount factors.
    double bond = 1.0;
    price[0][0] = 1.0;
    for (long t = 0; t < steps; t++) {
      double factor = 1.0, sum = 0.0;
      for (long j = 0; j <= t; j++) {
        discounted[j] = price[t][j] * factor;
        sum += discounted[j];
        factor *= ratio[c];
      }
      bond /= 1.0 + forward[c][t] * dt;
      double shift = bond / sum;
      lowest[c][t] = (1.0 / shift - 1.0) / dt;
      price[t + 1][0] = 0.5 * shift * discounted[0];
      for (long j = 1; j <= t; j++)
        price[t + 1][j] = 0.5 * shift * (discounted[j - 1] + discounted[j]);
      price[t + 1][t + 1] = 0.5 * shift * discounted[t];
    }
  }
}
