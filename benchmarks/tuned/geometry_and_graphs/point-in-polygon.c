// Tests each point against a polygon by counting the edges that a horizontal ray crosses.
#include <stdint.h>

void point_in_polygon(long points, long corners, double px[restrict points],
                      double py[restrict points], double x[restrict corners],
                      double y[restrict corners], uint8_t result[restrict points]) {
  for (long p = 0; p < points; p++) {
    int inside = 0;
    long j = corners - 1;
    for (long i = 0; i < corners; i++) {
      if ((y[i] > py[p]) != (y[j] > py[p]) &&
          px[p] < (x[j] - x[i]) * (py[p] - y[i]) / (y[j] - y[i]) + x[i])
        inside = !inside;
      j = i;
    }
    result[p] = inside;
  }
}
