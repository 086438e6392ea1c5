// American puts, priced backwards through a Cox-Ross-Rubinstein tree.
static double max(double a, double b) { return a > b ? a : b; }

void binomial_tree(long options, long steps, double up, double p, double discount,
                   double spot[restrict options], double strike[restrict options],
                   double stock[restrict steps + 1], double value[restrict steps + 1],
                   double price[restrict options]) {
  for (long o = 0; o < options; o++) {
    double node = spot[o];
    for (long t = 0; t < steps; t++)
      node /= up;
    for (long j = 0; j <= steps; j++) {
      stock[j] = node;
      value[j] = max(strike[o] - node, 0.0);
      node *= up * up;
    }
    for (long t = steps - 1; t >= 0; t--)
      for (long j = 0; j <= t; j++) {
        stock[j] *= up;
        double held = discount * (p * value[j + 1] + (1.0 - p) * value[j]);
        value[j] = max(held, strike[o] - stock[j]);
      }
    price[o] = value[0];
  }
}
