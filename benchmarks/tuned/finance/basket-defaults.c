// The distribution of the number of defaults in a credit basket, integrated over a common factor.
void basket_defaults(long nodes, long names, double chance[restrict nodes][names],
                     double weight[restrict nodes], double given[restrict names + 1],
                     double distribution[restrict names + 1]) {
  for (long k = 0; k <= names; k++)
    distribution[k] = 0;
  for (long z = 0; z < nodes; z++) {
    given[0] = 1;
    for (long i = 0; i < names; i++) {
      double p = chance[z][i];
      given[i + 1] = given[i] * p;
      for (long k = i; k >= 1; k--)
        given[k] = given[k] * (1 - p) + given[k - 1] * p;
      given[0] *= 1 - p;
    }
    for (long k = 0; k <= names; k++)
      distribution[k] += weight[z] * given[k];
  }
}
