__global__ void update_matrix(Out<n> A, In<> u1, In<> v1, In<> u2, In<> v2) {
  int i = get_y(), j = get_x();
  if (i < n && j < n) A[i][j] = A[i][j] + u1[i] * v1[j] + u2[i] * v2[j];
}

__global__ void update_x(double beta, Out<> x, In<n> A, In<> y, In<> z) {
  int i = get_x();
  if (i >= n) return;
  double sum = x[i];
  for (int j = 0; j < n; j++) sum += beta * A[j][i] * y[j];
  x[i] = sum + z[i];
}

__global__ void update_w(double alpha, Out<> w, In<n> A, In<> x) {
  int i = get_x();
  if (i >= n) return;
  double sum = w[i];
  for (int j = 0; j < n; j++) sum += alpha * A[i][j] * x[j];
  w[i] = sum;
}

void run_port(double alpha, double beta, Out<n> A, In<> u1, In<> v1, In<> u2, In<> v2, Out<> w,
              Out<> x, In<> y, In<> z) {
  launch_2d(update_matrix, n, n, A, u1, v1, u2, v2);
  launch_1d(update_x, n, beta, x, A, y, z);
  launch_1d(update_w, n, alpha, w, A, x);
}
