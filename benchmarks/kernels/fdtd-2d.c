// Maxwell's equations on a staggered grid, driven along the first row.
void fdtd_2d(long tmax, long nx, long ny, double ex[restrict nx][ny], double ey[restrict nx][ny],
             double hz[restrict nx][ny], double source[restrict tmax]) {
  for (long t = 0; t < tmax; t++) {
    for (long j = 0; j < ny; j++)
      ey[0][j] = source[t];
    for (long i = 1; i < nx; i++)
      for (long j = 0; j < ny; j++)
        ey[i][j] = ey[i][j] - 0.5 * (hz[i][j] - hz[i - 1][j]);
    for (long i = 0; i < nx; i++)
      for (long j = 1; j < ny; j++)
        ex[i][j] = ex[i][j] - 0.5 * (hz[i][j] - hz[i][j - 1]);
    for (long i = 0; i < nx - 1; i++)
      for (long j = 0; j < ny - 1; j++)
        hz[i][j] = hz[i][j] - 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
  }
}
