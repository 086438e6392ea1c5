// Only the sum's loop is contiguous in A, so no choice of threads coalesces its loads.
__global__ void update_triangle(double alpha, double beta, Out<n> C, In<m> A) {
  int i = get_y(), j = get_x();
  if (i >= n || j > i) return;
  double sum = C[i][j] * beta;
  for (int k = 0; k < m; k++) sum += alpha * A[i][k] * A[j][k];
  C[i][j] = sum;
}

void run_port(double alpha, double beta, Out<n> C, In<m> A) {
  launch_2d(update_triangle, n, n, alpha, beta, C, A);
}
