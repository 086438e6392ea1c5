// A multigrid step in 3-D: the residual of Poisson's equation, averaged onto cells twice as wide.
void multigrid_restrict(long depth, long height, long width, float scale,
                        float u[restrict 2 * depth + 2][2 * height + 2][2 * width + 2],
                        float f[restrict 2 * depth][2 * height][2 * width],
                        float r[restrict 2 * depth][2 * height][2 * width],
                        float coarse[restrict depth][height][width]) {
  for (long z = 0; z < 2 * depth; z++)
    for (long y = 0; y < 2 * height; y++)
      for (long x = 0; x < 2 * width; x++) {
        float around = u[z][y + 1][x + 1] + u[z + 2][y + 1][x + 1] + u[z + 1][y][x + 1] +
                       u[z + 1][y + 2][x + 1] + u[z + 1][y + 1][x] + u[z + 1][y + 1][x + 2];
        r[z][y][x] = f[z][y][x] - scale * (6 * u[z + 1][y + 1][x + 1] - around);
      }
  for (long z = 0; z < depth; z++)
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        float sum = 0;
        for (long i = 0; i < 2; i++)
          for (long j = 0; j < 2; j++)
            for (long k = 0; k < 2; k++)
              sum += r[2 * z + i][2 * y + j][2 * x + k];
        coarse[z][y][x] = 0.125f * sum;
      }
}
