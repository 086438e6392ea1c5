// Phase separation by the Cahn-Hilliard equation on a periodic grid, in explicit steps.
void cahn_hilliard(long steps, long height, long width, double dt, double kappa,
                   double phase[restrict height][width], double potential[restrict height][width]) {
  for (long t = 0; t < steps; t++) {
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        long up = y == 0 ? height - 1 : y - 1, down = y == height - 1 ? 0 : y + 1;
        long left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
        double c = phase[y][x];
        double around = phase[up][x] + phase[down][x] + phase[y][left] + phase[y][right];
        potential[y][x] = c * c * c - c - kappa * (around - 4.0 * c);
      }
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        long up = y == 0 ? height - 1 : y - 1, down = y == height - 1 ? 0 : y + 1;
        long left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
        double around =
            potential[up][x] + potential[down][x] + potential[y][left] + potential[y][right];
        phase[y][x] += dt * (around - 4.0 * potential[y][x]);
      }
  }
}
