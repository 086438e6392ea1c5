// A thread solves one tridiagonal system, with the recurrences in registers.
__global__ void solve_columns(double a, double b, double d, In<n> u, Out<n> v, Out<n> p, Out<n> q) {
  int i = get_x() + 1;
  if (i >= n - 1) return;
  double last_p = p[i][0] = 0.0, last_q = q[i][0] = v[0][i] = 1.0;
  for (int j = 1; j < n - 1; j++) {
    double pivot = a * last_p + b;
    p[i][j] = last_p = -a / pivot;
    q[i][j] = last_q =
        (-d * u[j][i - 1] + (1.0 + 2.0 * d) * u[j][i] - d * u[j][i + 1] - a * last_q) / pivot;
  }
  double last_v = v[n - 1][i] = 1.0;
  for (int j = n - 2; j >= 1; j--) v[j][i] = last_v = p[i][j] * last_v + q[i][j];
}

__global__ void solve_rows(double a, double d, double e, Out<n> u, In<n> v, Out<n> p, Out<n> q) {
  int i = get_x() + 1;
  if (i >= n - 1) return;
  double last_p = p[i][0] = 0.0, last_q = q[i][0] = u[i][0] = 1.0;
  for (int j = 1; j < n - 1; j++) {
    double pivot = d * last_p + e;
    p[i][j] = last_p = -d / pivot;
    q[i][j] = last_q =
        (-a * v[i - 1][j] + (1.0 + 2.0 * a) * v[i][j] - a * v[i + 1][j] - d * last_q) / pivot;
  }
  double last_u = u[i][n - 1] = 1.0;
  for (int j = n - 2; j >= 1; j--) u[i][j] = last_u = p[i][j] * last_u + q[i][j];
}

void run_port(Out<n> u, Out<n> v, Out<n> p, Out<n> q) {
  double dx = 1.0 / n, dt = 1.0 / tsteps;
  double mul1 = 2.0 * dt / (dx * dx), mul2 = dt / (dx * dx);
  double a = -mul1 / 2.0, b = 1.0 + mul1, d = -mul2 / 2.0, e = 1.0 + mul2;
  for (int t = 0; t < tsteps; t++) {
    launch_1d(solve_columns, n - 2, a, b, d, u, v, p, q);
    launch_1d(solve_rows, n - 2, a, d, e, u, v, p, q);
  }
}
