// Poisson's equation by successive over-relaxation, on the red cells and then on the black.
void red_black(long sweeps, long height, long width, double omega,
               double source[restrict height][width], double u[restrict height][width]) {
  for (long t = 0; t < sweeps; t++)
    for (long colour = 0; colour < 2; colour++)
      for (long y = 1; y < height - 1; y++)
        for (long x = 1 + (y + colour) % 2; x < width - 1; x += 2) {
          double around = u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1];
          u[y][x] += omega * (0.25 * (around - source[y][x]) - u[y][x]);
        }
}
