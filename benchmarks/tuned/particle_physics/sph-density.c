// The density at each particle of a smoothed-particle fluid, by the cubic spline, each pair once.
#include <math.h>

void sph_density(long n, float h, float position[restrict n][3], float mass[restrict n],
                 float density[restrict n]) {
  float norm = 1 / (3.14159265f * h * h * h);
  for (long i = 0; i < n; i++)
    density[i] = norm * mass[i];
  for (long i = 0; i < n; i++)
    for (long j = i + 1; j < n; j++) {
      float square = 0;
      for (long d = 0; d < 3; d++) {
        float apart = position[i][d] - position[j][d];
        square += apart * apart;
      }
      if (square < 4 * h * h) {
        float q = sqrtf(square) / h, rest = 2 - q;
        float w = norm * (q < 1 ? 1 - 1.5f * q * q * (1 - 0.5f * q) : 0.25f * rest * rest * rest);
        density[i] += mass[j] * w;
        density[j] += mass[i] * w;
      }
    }
}
