__global__ void multiply_rows(Out<> x1, In<n> A, In<> y1) {
  int i = get_x();
  if (i >= n) return;
  double sum = x1[i];
  for (int j = 0; j < n; j++) sum += A[i][j] * y1[j];
  x1[i] = sum;
}

__global__ void multiply_columns(Out<> x2, In<n> A, In<> y2) {
  int i = get_x();
  if (i >= n) return;
  double sum = x2[i];
  for (int j = 0; j < n; j++) sum += A[j][i] * y2[j];
  x2[i] = sum;
}

void run_port(Out<> x1, Out<> x2, In<> y1, In<> y2, In<n> A) {
  launch_1d(multiply_rows, n, x1, A, y1);
  launch_1d(multiply_columns, n, x2, A, y2);
}
