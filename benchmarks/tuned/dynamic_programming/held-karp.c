// Held-Karp: the shortest path through each subset of ten stops, for each of many delivery rounds.
static int min(int a, int b) { return a < b ? a : b; }

void held_karp(long rounds, short distance[restrict rounds][11][11], short best[restrict 1024][10],
               int tour[restrict rounds]) {
  for (long r = 0; r < rounds; r++) {
    for (long set = 1; set < 1024; set++)
      for (long last = 0; last < 10; last++)
        if (set >> last & 1) {
          long before = set ^ 1 << last;
          int least = 30000;
          if (before == 0)
            least = distance[r][10][last];
          for (long k = 0; k < 10; k++)
            if (before >> k & 1)
              least = min(least, best[before][k] + distance[r][k][last]);
          best[set][last] = least;
        }
    int shortest = 30000;
    for (long k = 0; k < 10; k++)
      shortest = min(shortest, best[1023][k] + distance[r][k][10]);
    tour[r] = shortest;
  }
}
