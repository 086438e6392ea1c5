// The opening auction of each share: the price that trades the most, from interleaved limit orders.
static int min(int a, int b) { return a < b ? a : b; }

void call_auction(long shares, long orders, long levels, short order[restrict shares][orders][2],
                  unsigned char selling[restrict shares][orders], int demand[restrict levels],
                  int supply[restrict levels], int price[restrict shares],
                  int volume[restrict shares]) {
  for (long s = 0; s < shares; s++) {
    for (long p = 0; p < levels; p++) {
      demand[p] = 0;
      supply[p] = 0;
    }
    for (long k = 0; k < orders; k++) {
      int limit = order[s][k][0], lots = order[s][k][1];
      if (selling[s][k])
        supply[limit] += lots;
      else
        demand[limit] += lots;
    }
    for (long p = 1; p < levels; p++)
      supply[p] += supply[p - 1];
    for (long p = levels - 2; p >= 0; p--)
      demand[p] += demand[p + 1];
    int most = 0, where = 0;
    for (long p = 0; p < levels; p++) {
      int traded = min(demand[p], supply[p]);
      if (traded > most) {
        most = traded;
        where = p;
      }
    }
    price[s] = where;
    volume[s] = most;
  }
}
