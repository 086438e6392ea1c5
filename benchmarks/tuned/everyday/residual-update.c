// The solution and residual update of a conjugate gradient step, with the new squared residual.
void residual_update(long n, double alpha, double p[restrict n], double q[restrict n],
                     double x[restrict n], double r[restrict n], double rho[restrict 1]) {
  double squares = 0;
  for (long i = 0; i < n; i++) {
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    squares += r[i] * r[i];
  }
  rho[0] = squares;
}
