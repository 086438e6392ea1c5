__global__ void multiply(double alpha, double beta, Out<nj> C, In<nk> A, In<nj> B) {
  int i = get_y(), j = get_x();
  if (i >= ni || j >= nj) return;
  double sum = C[i][j] * beta;
  for (int k = 0; k < nk; k++) sum += alpha * A[i][k] * B[k][j];
  C[i][j] = sum;
}

void run_port(double alpha, double beta, Out<nj> C, In<nk> A, In<nj> B) {
  launch_2d(multiply, ni, nj, alpha, beta, C, A, B);
}
