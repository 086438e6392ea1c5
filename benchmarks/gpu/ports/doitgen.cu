// Each row has its own copy of `sum`, which makes the loops over r and q parallel too.
constexpr int row_count = nr * nq;
__device__ double sums[row_count][np];

__global__ void multiply_rows(In<np> A, In<np> C4) {
  int row = get_y(), p = get_x();
  if (row >= row_count || p >= np) return;
  double sum = 0.0;
  for (int s = 0; s < np; s++) sum += A[row][s] * C4[s][p];
  sums[row][p] = sum;
}

__global__ void store_rows(Out<np> A, Out<> sum) {
  int row = get_y(), p = get_x();
  if (row >= row_count || p >= np) return;
  A[row][p] = sums[row][p];
  if (row == row_count - 1) sum[p] = sums[row][p];
}

void run_port(Out<nq, np> A, In<np> C4, Out<> sum) {
  launch_2d(multiply_rows, row_count, np, *A, C4);
  launch_2d(store_rows, row_count, np, *A, sum);
}
