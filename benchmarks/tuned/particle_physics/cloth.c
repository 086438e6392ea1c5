// A cloth of masses and springs, with interleaved x, y and z: each mass is pulled by eight others.
#include <math.h>

void cloth(long rows, long columns, long steps, float dt, float stiffness,
           float rest[restrict 3][3], float position[restrict rows][columns][3],
           float velocity[restrict rows][columns][3]) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < rows - 1; i++)
      for (long j = 1; j < columns - 1; j++) {
        float fx = 0, fy = 0, fz = -9.81f;
        for (long a = 0; a < 3; a++)
          for (long b = 0; b < 3; b++)
            if (a != 1 || b != 1) {
              float dx = position[i + a - 1][j + b - 1][0] - position[i][j][0];
              float dy = position[i + a - 1][j + b - 1][1] - position[i][j][1];
              float dz = position[i + a - 1][j + b - 1][2] - position[i][j][2];
              float pull = stiffness * (1 - rest[a][b] / sqrtf(dx * dx + dy * dy + dz * dz));
              fx += pull * dx;
              fy += pull * dy;
              fz += pull * dz;
            }
        velocity[i][j][0] += dt * fx;
        velocity[i][j][1] += dt * fy;
        velocity[i][j][2] += dt * fz;
      }
    for (long i = 1; i < rows - 1; i++)
      for (long j = 1; j < columns - 1; j++)
        for (long k = 0; k < 3; k++)
          position[i][j][k] += dt * velocity[i][j][k];
  }
}
