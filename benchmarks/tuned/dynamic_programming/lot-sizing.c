// Wagner-Whitin lot sizing: each product's cheapest plan of orders, from setup and holding costs.
void lot_sizing(long products, long periods, short demand[restrict products][periods],
                int setup[restrict products], int holding[restrict products],
                int cost[restrict products][periods + 1],
                short last_order[restrict products][periods]) {
  for (long p = 0; p < products; p++) {
    cost[p][0] = 0;
    for (long t = 0; t < periods; t++) {
      int best = 2147483647, when = 0, stock = 0, carrying = 0;
      for (long j = t; j >= 0; j--) {
        carrying += holding[p] * stock;
        stock += demand[p][j];
        int total = cost[p][j] + setup[p] + carrying;
        if (total < best) {
          best = total;
          when = j;
        }
      }
      cost[p][t + 1] = best;
      last_order[p][t] = when;
    }
  }
}
