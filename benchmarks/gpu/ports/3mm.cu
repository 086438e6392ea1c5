template <int row_count, int column_count, int depth>
__global__ void multiply(Out<column_count> product, In<depth> left, In<column_count> right) {
  int i = get_y(), j = get_x();
  if (i >= row_count || j >= column_count) return;
  double sum = 0.0;
  for (int k = 0; k < depth; k++) sum += left[i][k] * right[k][j];
  product[i][j] = sum;
}

void run_port(Out<nj> E, In<nk> A, In<nj> B, Out<nl> F, In<nm> C, In<nl> D, Out<nl> G) {
  launch_2d(multiply<ni, nj, nk>, ni, nj, E, A, B);
  launch_2d(multiply<nj, nl, nm>, nj, nl, F, C, D);
  launch_2d(multiply<ni, nl, nj>, ni, nl, G, E, F);
}
