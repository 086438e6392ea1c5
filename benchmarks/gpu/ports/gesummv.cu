__global__ void multiply_rows(double alpha, double beta, In<n> A, In<n> B, Out<> tmp, In<> x,
                              Out<> y) {
  int i = get_x();
  if (i >= n) return;
  double a_sum = 0.0, b_sum = 0.0;
  for (int j = 0; j < n; j++) {
    a_sum += A[i][j] * x[j];
    b_sum += B[i][j] * x[j];
  }
  tmp[i] = a_sum;
  y[i] = alpha * a_sum + beta * b_sum;
}

void run_port(double alpha, double beta, In<n> A, In<n> B, Out<> tmp, In<> x, Out<> y) {
  launch_1d(multiply_rows, n, alpha, beta, A, B, tmp, x, y);
}
