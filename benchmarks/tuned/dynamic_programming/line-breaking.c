// Line breaking: the least sum of squared slack for each paragraph, with up to 20 words on a line.
static long minl(long a, long b) { return a < b ? a : b; }

void line_breaking(long paragraphs, long words, int measure,
                   unsigned char length[restrict paragraphs][words], int cost[restrict words + 1],
                   short start[restrict paragraphs][words]) {
  for (long p = 0; p < paragraphs; p++) {
    cost[0] = 0;
    for (long last = 0; last < words; last++) {
      int least = 1000000000, first = 0, slack = measure + 1;
      for (long k = 0; k < minl(20, last + 1); k++) {
        slack -= length[p][last - k] + 1;
        int total = cost[last - k] + slack * slack;
        if (slack >= 0 && total < least) {
          least = total;
          first = last - k;
        }
      }
      cost[last + 1] = least;
      start[p][last] = first;
    }
  }
}
