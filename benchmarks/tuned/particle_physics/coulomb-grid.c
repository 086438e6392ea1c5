// The electrostatic potential on a 3-D grid, summed over atoms stored as x, y, z and charge.
#include <math.h>

void coulomb_grid(long nz, long ny, long nx, long atoms, float spacing,
                  float atom[restrict atoms][4], float potential[restrict nz][ny][nx]) {
  for (long z = 0; z < nz; z++)
    for (long y = 0; y < ny; y++)
      for (long x = 0; x < nx; x++) {
        float sum = 0;
        for (long a = 0; a < atoms; a++) {
          float dx = x * spacing - atom[a][0];
          float dy = y * spacing - atom[a][1];
          float dz = z * spacing - atom[a][2];
          sum += atom[a][3] / sqrtf(dx * dx + dy * dy + dz * dz);
        }
        potential[z][y][x] = sum;
      }
}
