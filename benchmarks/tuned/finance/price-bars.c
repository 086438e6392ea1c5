// Open, high, low, close and mean price by volume of each bar, from interleaved ticks in cents.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void price_bars(long bars, long ticks, int tick[restrict bars][ticks][2], int bar[restrict bars][4],
                double mean[restrict bars]) {
  for (long b = 0; b < bars; b++) {
    int high = tick[b][0][0], low = high;
    long volume = 0, turnover = 0;
    for (long t = 0; t < ticks; t++) {
      int price = tick[b][t][0], size = tick[b][t][1];
      high = max(high, price);
      low = min(low, price);
      volume += size;
      turnover += (long)price * size;
    }
    bar[b][0] = tick[b][0][0];
    bar[b][1] = high;
    bar[b][2] = low;
    bar[b][3] = tick[b][ticks - 1][0];
    mean[b] = (double)turnover / volume;
  }
}
