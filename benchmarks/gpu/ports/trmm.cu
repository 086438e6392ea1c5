// B is updated in place, so in the source's order only j is parallel. With k outermost, i is too.
__global__ void add_row(int k, In<m> A, Out<n> B) {
  int i = get_y(), j = get_x();
  if (i < k && j < n) B[i][j] += A[k][i] * B[k][j];
}

__global__ void scale_matrix(double alpha, Out<n> B) {
  int i = get_y(), j = get_x();
  if (i < m && j < n) B[i][j] = alpha * B[i][j];
}

void run_port(double alpha, In<m> A, Out<n> B) {
  for (int k = 1; k < m; k++) launch_2d(add_row, k, n, k, A, B);
  launch_2d(scale_matrix, m, n, alpha, B);
}
