__global__ void multiply_columns(Out<> s, In<m> A, In<> r) {
  int j = get_x();
  if (j >= m) return;
  double sum = 0.0;
  for (int i = 0; i < n; i++) sum += r[i] * A[i][j];
  s[j] = sum;
}

__global__ void multiply_rows(Out<> q, In<m> A, In<> p) {
  int i = get_x();
  if (i >= n) return;
  double sum = 0.0;
  for (int j = 0; j < m; j++) sum += A[i][j] * p[j];
  q[i] = sum;
}

void run_port(In<m> A, Out<> s, Out<> q, In<> p, In<> r) {
  launch_1d(multiply_columns, m, s, A, r);
  launch_1d(multiply_rows, n, q, A, p);
}
