// The discrete Frechet distance from one route to each recorded track of interleaved x and y.
#include <math.h>

static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void frechet(long tracks, long points, long stops, float track[restrict tracks][points][2],
             float route[restrict stops][2], float leash[restrict points + 1][stops + 1],
             float distance[restrict tracks]) {
  for (long i = 0; i <= points; i++)
    leash[i][0] = 1e30f;
  for (long j = 0; j <= stops; j++)
    leash[0][j] = 1e30f;
  leash[0][0] = 0;
  for (long n = 0; n < tracks; n++) {
    for (long i = 0; i < points; i++)
      for (long j = 0; j < stops; j++) {
        float dx = track[n][i][0] - route[j][0], dy = track[n][i][1] - route[j][1];
        float before = minf(minf(leash[i][j], leash[i][j + 1]), leash[i + 1][j]);
        leash[i + 1][j + 1] = maxf(before, dx * dx + dy * dy);
      }
    distance[n] = sqrtf(leash[points][stops]);
  }
}
