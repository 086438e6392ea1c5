// A plasma's charge on a 2-D grid: each particle is shared among the four corners of its cell.
void charge_deposit(long particles, long height, long width, float position[restrict particles][2],
                    float charge[restrict particles],
                    float density[restrict height + 1][width + 1]) {
  for (long y = 0; y <= height; y++)
    for (long x = 0; x <= width; x++)
      density[y][x] = 0;
  for (long p = 0; p < particles; p++) {
    float u = position[p][0] * width, v = position[p][1] * height;
    int column = (int)u, row = (int)v;
    float fx = u - column, fy = v - row;
    density[row][column] += charge[p] * (1 - fx) * (1 - fy);
    density[row][column + 1] += charge[p] * fx * (1 - fy);
    density[row + 1][column] += charge[p] * (1 - fx) * fy;
    density[row + 1][column + 1] += charge[p] * fx * fy;
  }
}
