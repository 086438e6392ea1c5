__global__ void compute_tmp(double alpha, Out<nj> tmp, In<nk> A, In<nj> B) {
  int i = get_y(), j = get_x();
  if (i >= ni || j >= nj) return;
  double sum = 0.0;
  for (int k = 0; k < nk; k++) sum += alpha * A[i][k] * B[k][j];
  tmp[i][j] = sum;
}

__global__ void update_d(double beta, Out<nl> D, In<nj> tmp, In<nl> C) {
  int i = get_y(), j = get_x();
  if (i >= ni || j >= nl) return;
  double sum = D[i][j] * beta;
  for (int k = 0; k < nj; k++) sum += tmp[i][k] * C[k][j];
  D[i][j] = sum;
}

void run_port(double alpha, double beta, Out<nj> tmp, In<nk> A, In<nj> B, In<nl> C, Out<nl> D) {
  launch_2d(compute_tmp, ni, nj, alpha, tmp, A, B);
  launch_2d(update_d, ni, nl, beta, D, tmp, C);
}
