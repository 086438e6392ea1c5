// Only the sum's loop is contiguous in A and B, so no choice of threads coalesces their loads.
__global__ void update_triangle(double alpha, double beta, Out<n> C, In<m> A, In<m> B) {
  int i = get_y(), j = get_x();
  if (i >= n || j > i) return;
  double sum = C[i][j] * beta;
  for (int k = 0; k < m; k++) sum += A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k];
  C[i][j] = sum;
}

void run_port(double alpha, double beta, Out<n> C, In<m> A, In<m> B) {
  launch_2d(update_triangle, n, n, alpha, beta, C, A, B);
}
