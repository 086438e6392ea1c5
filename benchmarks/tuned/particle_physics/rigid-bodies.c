// Tumbling rigid bodies: Euler's equations turn each spin, and the spin turns a unit quaternion.
#include <math.h>

void rigid_bodies(long bodies, long steps, double dt, double inertia[restrict bodies][3],
                  double spin[restrict bodies][3], double attitude[restrict bodies][4]) {
  for (long t = 0; t < steps; t++)
    for (long b = 0; b < bodies; b++) {
      double p = spin[b][0], q = spin[b][1], r = spin[b][2];
      spin[b][0] = p + dt * (inertia[b][1] - inertia[b][2]) * q * r / inertia[b][0];
      spin[b][1] = q + dt * (inertia[b][2] - inertia[b][0]) * r * p / inertia[b][1];
      spin[b][2] = r + dt * (inertia[b][0] - inertia[b][1]) * p * q / inertia[b][2];
      double w = attitude[b][0], x = attitude[b][1], y = attitude[b][2], z = attitude[b][3];
      attitude[b][0] = w - 0.5 * dt * (x * p + y * q + z * r);
      attitude[b][1] = x + 0.5 * dt * (w * p + y * r - z * q);
      attitude[b][2] = y + 0.5 * dt * (w * q + z * p - x * r);
      attitude[b][3] = z + 0.5 * dt * (w * r + x * q - y * p);
      double square = 0.0;
      for (long k = 0; k < 4; k++)
        square += attitude[b][k] * attitude[b][k];
      double scale = 1.0 / sqrt(square);
      for (long k = 0; k < 4; k++)
        attitude[b][k] *= scale;
    }
}
