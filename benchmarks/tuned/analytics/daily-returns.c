// The simple daily return of each asset from a table of closing prices.
void daily_returns(long days, long assets, double price[restrict days][assets],
                   double change[restrict days - 1][assets]) {
  for (long t = 1; t < days; t++)
    for (long a = 0; a < assets; a++)
      change[t - 1][a] = price[t][a] / price[t - 1][a] - 1;
}
