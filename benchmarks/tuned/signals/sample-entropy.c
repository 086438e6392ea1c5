// The counts behind a heartbeat series' sample entropy: pairs of runs of two and three that match.
#include <stdlib.h>

static int max(int a, int b) { return a > b ? a : b; }

void sample_entropy(long records, long beats, int tolerance,
                    short interval[restrict records][beats + 2], int matches[restrict records][2]) {
  for (long r = 0; r < records; r++) {
    int twos = 0, threes = 0;
    for (long i = 0; i < beats; i++)
      for (long j = i + 1; j < beats; j++) {
        int distance = 0;
        for (long k = 0; k < 2; k++)
          distance = max(distance, abs(interval[r][i + k] - interval[r][j + k]));
        if (distance <= tolerance) {
          twos++;
          if (abs(interval[r][i + 2] - interval[r][j + 2]) <= tolerance)
            threes++;
        }
      }
    matches[r][0] = twos;
    matches[r][1] = threes;
  }
}
