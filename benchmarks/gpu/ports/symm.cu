// A thread applies all updates of C[i][j]: that of iteration i, then those of later iterations.
__global__ void multiply(double alpha, double beta, Out<n> C, In<m> A, In<n> B) {
  int i = get_y(), j = get_x();
  if (i >= m || j >= n) return;
  double sum = 0.0;
  for (int k = 0; k < i; k++) sum += B[k][j] * A[i][k];
  sum = beta * C[i][j] + alpha * B[i][j] * A[i][i] + alpha * sum;
  for (int k = i + 1; k < m; k++) sum += alpha * B[k][j] * A[k][i];
  C[i][j] = sum;
}

void run_port(double alpha, double beta, Out<n> C, In<m> A, In<n> B) {
  launch_2d(multiply, m, n, alpha, beta, C, A, B);
}
