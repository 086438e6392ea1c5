// Heat diffusion by alternating directions: a tridiagonal solve per column, then per row.
void adi(long tsteps, long n, double u[restrict n][n], double v[restrict n][n],
         double p[restrict n][n], double q[restrict n][n]) {
  double dx = 1.0 / (double)n;
  double dt = 1.0 / (double)tsteps;
  double mul1 = 2.0 * dt / (dx * dx);
  double mul2 = dt / (dx * dx);
  double a = -mul1 / 2.0;
  double b = 1.0 + mul1;
  double d = -mul2 / 2.0;
  double e = 1.0 + mul2;
  for (long t = 1; t <= tsteps; t++) {
    for (long i = 1; i < n - 1; i++) {
      v[0][i] = 1.0;
      p[i][0] = 0.0;
      q[i][0] = v[0][i];
      for (long j = 1; j < n - 1; j++) {
        p[i][j] = -a / (a * p[i][j - 1] + b);
        q[i][j] = (-d * u[j][i - 1] + (1.0 + 2.0 * d) * u[j][i] - d * u[j][i + 1]
                   - a * q[i][j - 1]) / (a * p[i][j - 1] + b);
      }
      v[n - 1][i] = 1.0;
      for (long j = n - 2; j >= 1; j--)
        v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
    for (long i = 1; i < n - 1; i++) {
      u[i][0] = 1.0;
      p[i][0] = 0.0;
      q[i][0] = u[i][0];
      for (long j = 1; j < n - 1; j++) {
        p[i][j] = -d / (d * p[i][j - 1] + e);
        q[i][j] = (-a * v[i - 1][j] + (1.0 + 2.0 * a) * v[i][j] - a * v[i + 1][j]
                   - d * q[i][j - 1]) / (d * p[i][j - 1] + e);
      }
      u[i][n - 1] = 1.0;
      for (long j = n - 2; j >= 1; j--)
        u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}
