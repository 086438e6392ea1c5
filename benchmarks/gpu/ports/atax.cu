__global__ void multiply_rows(Out<> tmp, In<n> A, In<> x) {
  int i = get_x();
  if (i >= m) return;
  double sum = 0.0;
  for (int j = 0; j < n; j++) sum += A[i][j] * x[j];
  tmp[i] = sum;
}

__global__ void multiply_columns(Out<> y, In<n> A, In<> tmp) {
  int j = get_x();
  if (j >= n) return;
  double sum = 0.0;
  for (int i = 0; i < m; i++) sum += A[i][j] * tmp[i];
  y[j] = sum;
}

void run_port(In<n> A, In<> x, Out<> y, Out<> tmp) {
  launch_1d(multiply_rows, m, tmp, A, x);
  launch_1d(multiply_columns, n, y, A, tmp);
}
