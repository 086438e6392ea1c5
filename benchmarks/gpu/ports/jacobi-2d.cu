__global__ void apply_stencil(In<n> A, Out<n> B) {
  int i = get_y() + 1, j = get_x();
  if (i < n - 1 && j >= 1 && j < n - 1)
    B[i][j] = 0.2 * (A[i][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j] + A[i - 1][j]);
}

void run_port(Out<n> A, Out<n> B) {
  for (int t = 0; t < tsteps; t++) {
    launch_2d(apply_stencil, n - 2, n - 1, A, B);
    launch_2d(apply_stencil, n - 2, n - 1, B, A);
  }
}
