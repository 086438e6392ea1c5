// The acoustic wave equation in a varying medium: leapfrog in time, fourth order in space.
void wave_2d(long steps, long ny, long nx, float courant2[restrict ny][nx],
             float before[restrict ny][nx], float now[restrict ny][nx],
             float next[restrict ny][nx]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 2; y < ny - 2; y++)
      for (long x = 2; x < nx - 2; x++) {
        float near = now[y][x - 1] + now[y][x + 1] + now[y - 1][x] + now[y + 1][x];
        float far = now[y][x - 2] + now[y][x + 2] + now[y - 2][x] + now[y + 2][x];
        float laplacian = 1.3333334f * near - 0.083333336f * far - 5.0f * now[y][x];
        next[y][x] = 2.0f * now[y][x] - before[y][x] + courant2[y][x] * laplacian;
      }
    for (long y = 2; y < ny - 2; y++)
      for (long x = 2; x < nx - 2; x++) {
        before[y][x] = now[y][x];
        now[y][x] = next[y][x];
      }
  }
}
