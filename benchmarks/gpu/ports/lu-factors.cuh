// The loop over k is outermost, so both other loops are parallel. In the source's order, one thread
// would compute all of L. Each element's subtractions keep their order.
__global__ void scale_column(int k, Out<n> A) {
  int i = k + 1 + get_x();
  if (i < n) A[i][k] /= A[k][k];
}

__global__ void update_submatrix(int k, Out<n> A) {
  int i = k + 1 + get_y(), j = k + 1 + get_x();
  if (i < n && j < n) A[i][j] -= A[i][k] * A[k][j];
}

void factor_matrix(Out<n> A) {
  for (int k = 0; k < n - 1; k++) {
    launch_1d(scale_column, n - k - 1, k, A);
    launch_2d(update_submatrix, n - k - 1, n - k - 1, k, A);
  }
}
