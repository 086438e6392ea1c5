// The largest profit from any number of trades in each stock, with a fee for each sale.
static int max(int a, int b) { return a > b ? a : b; }

void best_trades(long stocks, long days, int fee, int price[restrict stocks][days],
                 int profit[restrict stocks]) {
  for (long s = 0; s < stocks; s++) {
    int cash = 0, holding = -price[s][0];
    for (long t = 1; t < days; t++) {
      cash = max(cash, holding + price[s][t] - fee);
      holding = max(holding, cash - price[s][t]);
    }
    profit[s] = cash;
  }
}
