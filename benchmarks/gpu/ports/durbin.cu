__device__ double alpha, beta;

// The sum keeps its order, so one thread computes it.
__global__ void compute_alpha(int k, In<> r, Out<> y) {
  if (k == 0) {
    y[0] = alpha = -r[0], beta = 1.0;
    return;
  }
  double sum = 0.0;
  for (int i = 0; i < k; i++) sum += r[k - i - 1] * y[i];
  beta = (1.0 - alpha * alpha) * beta;
  y[k] = alpha = -(r[k] + sum) / beta;
}

__global__ void compute_z(int k, In<> y, Out<> z) {
  int i = get_x();
  if (i < k) z[i] = y[i] + alpha * y[k - i - 1];
}

__global__ void copy_z(int k, Out<> y, In<> z) {
  int i = get_x();
  if (i < k) y[i] = z[i];
}

void run_port(In<> r, Out<> y, Out<> z) {
  for (int k = 0; k < n; k++) {
    launch_1d(compute_alpha, 1, k, r, y);
    launch_1d(compute_z, k, k, y, z);
    launch_1d(copy_z, k, k, y, z);
  }
}
