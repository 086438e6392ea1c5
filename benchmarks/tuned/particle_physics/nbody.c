// The gravitational acceleration of each body, summed over all pairs.
#include <math.h>

void nbody(long n, double softening, double position[restrict n][3], double mass[restrict n],
           double acceleration[restrict n][3]) {
  for (long i = 0; i < n; i++) {
    double ax = 0.0, ay = 0.0, az = 0.0;
    for (long j = 0; j < n; j++) {
      double dx = position[j][0] - position[i][0];
      double dy = position[j][1] - position[i][1];
      double dz = position[j][2] - position[i][2];
      double r2 = dx * dx + dy * dy + dz * dz + softening;
      double pull = mass[j] / (r2 * sqrt(r2));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    acceleration[i][0] = ax;
    acceleration[i][1] = ay;
    acceleration[i][2] = az;
  }
}
