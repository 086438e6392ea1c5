__global__ void apply_stencil(In<> A, Out<> B) {
  int i = get_x();
  if (i >= 1 && i < n - 1) B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
}

void run_port(Out<> A, Out<> B) {
  for (int t = 0; t < tsteps; t++) {
    launch_1d(apply_stencil, n - 1, A, B);
    launch_1d(apply_stencil, n - 1, B, A);
  }
}
