// Integrates each sampled curve over a shared, unevenly spaced grid.
void trapezoid_rule(long curves, long points, double x[restrict points],
                    double y[restrict curves][points], double area[restrict curves]) {
  for (long c = 0; c < curves; c++) {
    area[c] = 0;
    for (long i = 1; i < points; i++)
      area[c] += 0.5 * (y[c][i] + y[c][i - 1]) * (x[i] - x[i - 1]);
  }
}
