// The check-node update of an LDPC decoder, by offset min-sum on int8 messages.
#include <stdlib.h>

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void min_sum(long frames, long checks, long degree, int offset,
             signed char in[restrict frames][checks][degree],
             signed char out[restrict frames][checks][degree]) {
  for (long f = 0; f < frames; f++)
    for (long c = 0; c < checks; c++) {
      int least = 127, second = 127, parity = 0;
      for (long e = 0; e < degree; e++) {
        int size = abs(in[f][c][e]);
        second = min(second, max(least, size));
        least = min(least, size);
        parity ^= in[f][c][e] < 0;
      }
      for (long e = 0; e < degree; e++) {
        int message = in[f][c][e];
        int others = max((abs(message) == least ? second : least) - offset, 0);
        out[f][c][e] = parity ^ (message < 0) ? -others : others;
      }
    }
}
