__global__ void apply_stencil(In<n, n> A, Out<n, n> B) {
  int i = get_z() + 1, j = get_y() + 1, k = get_x();
  if (j >= n - 1 || k < 1 || k >= n - 1) return;
  B[i][j][k] = 0.125 * (A[i + 1][j][k] - 2.0 * A[i][j][k] + A[i - 1][j][k])
             + 0.125 * (A[i][j + 1][k] - 2.0 * A[i][j][k] + A[i][j - 1][k])
             + 0.125 * (A[i][j][k + 1] - 2.0 * A[i][j][k] + A[i][j][k - 1])
             + A[i][j][k];
}

void run_port(Out<n, n> A, Out<n, n> B) {
  for (int t = 0; t < tsteps; t++) {
    launch_3d(apply_stencil, n - 2, n - 2, n - 1, A, B);
    launch_3d(apply_stencil, n - 2, n - 2, n - 1, B, A);
  }
}
