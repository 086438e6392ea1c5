__global__ void compute_triad(double alpha, In<> x, In<> y, Out<> z) {
  int i = get_x();
  if (i < n) z[i] = x[i] + alpha * y[i];
}

void run_port(double alpha, In<> x, In<> y, Out<> z) { launch_1d(compute_triad, n, alpha, x, y, z); }
