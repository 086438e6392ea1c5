// The curl of a 2D velocity field at the interior points, by central differences.
void vorticity(long rows, long columns, float dx, float dy, float u[restrict rows][columns],
               float v[restrict rows][columns], float curl[restrict rows][columns]) {
  for (long i = 1; i < rows - 1; i++)
    for (long j = 1; j < columns - 1; j++)
      curl[i][j] = (v[i][j + 1] - v[i][j - 1]) / (2 * dx) - (u[i + 1][j] - u[i - 1][j]) / (2 * dy);
}
