// A D2Q9 lattice Boltzmann fluid, with a cell's nine populations together: collide, then stream.
void lattice_boltzmann(long steps, long height, long width, double omega, double cx[restrict 9],
                       double cy[restrict 9], double share[restrict 9],
                       double f[restrict height][width][9],
                       double post[restrict height][width][9]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        double density = 0, ux = 0, uy = 0;
        for (long q = 0; q < 9; q++) {
          density += f[y][x][q];
          ux += cx[q] * f[y][x][q];
          uy += cy[q] * f[y][x][q];
        }
        ux /= density;
        uy /= density;
        double speed = 1.5 * (ux * ux + uy * uy);
        for (long q = 0; q < 9; q++) {
          double along = 3 * (cx[q] * ux + cy[q] * uy);
          double balance = share[q] * density * (1 + along + 0.5 * along * along - speed);
          post[y][x][q] = f[y][x][q] + omega * (balance - f[y][x][q]);
        }
      }
    for (long y = 1; y < height - 1; y++)
      for (long x = 1; x < width - 1; x++)
        for (long dy = 0; dy < 3; dy++)
          for (long dx = 0; dx < 3; dx++)
            f[y][x][3 * dy + dx] = post[y + 1 - dy][x + 1 - dx][3 * dy + dx];
  }
}
