// The Landau-Lifshitz equation in a magnetic film, with each spin's three components interleaved.
#include <math.h>

void micromagnetics(long rows, long columns, long steps, float dt, float damping, float applied,
                    float spin[restrict rows + 2][columns + 2][3],
                    float field[restrict rows][columns][3]) {
  for (long t = 0; t < steps; t++) {
    for (long i = 0; i < rows; i++)
      for (long j = 0; j < columns; j++)
        for (long k = 0; k < 3; k++)
          field[i][j][k] = spin[i][j + 1][k] + spin[i + 2][j + 1][k] + spin[i + 1][j][k] +
                           spin[i + 1][j + 2][k];
    for (long i = 1; i <= rows; i++)
      for (long j = 1; j <= columns; j++) {
        float x = spin[i][j][0], y = spin[i][j][1], z = spin[i][j][2];
        float hx = field[i - 1][j - 1][0], hy = field[i - 1][j - 1][1];
        float hz = field[i - 1][j - 1][2] + applied;
        float px = y * hz - z * hy, py = z * hx - x * hz, pz = x * hy - y * hx;
        float nx = x - dt * (px + damping * (y * pz - z * py));
        float ny = y - dt * (py + damping * (z * px - x * pz));
        float nz = z - dt * (pz + damping * (x * py - y * px));
        float scale = 1 / sqrtf(nx * nx + ny * ny + nz * nz);
        spin[i][j][0] = nx * scale;
        spin[i][j][1] = ny * scale;
        spin[i][j][2] = nz * scale;
      }
  }
}
