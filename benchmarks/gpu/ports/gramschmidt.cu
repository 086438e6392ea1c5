// The sum keeps its order, so one thread computes it.
__global__ void compute_norm(int k, In<n> A, Out<n> R) {
  double norm = 0.0;
  for (int i = 0; i < m; i++) norm += A[i][k] * A[i][k];
  R[k][k] = sqrt(norm);
}

__global__ void normalize_column(int k, In<n> A, In<n> R, Out<n> Q) {
  int i = get_x();
  if (i < m) Q[i][k] = A[i][k] / R[k][k];
}

__global__ void project_columns(int k, In<n> A, Out<n> R, In<n> Q) {
  int j = k + 1 + get_x();
  if (j >= n) return;
  double sum = 0.0;
  for (int i = 0; i < m; i++) sum += Q[i][k] * A[i][j];
  R[k][j] = sum;
}

__global__ void subtract_projections(int k, Out<n> A, In<n> R, In<n> Q) {
  int i = get_y(), j = k + 1 + get_x();
  if (i < m && j < n) A[i][j] -= Q[i][k] * R[k][j];
}

void run_port(Out<n> A, Out<n> R, Out<n> Q) {
  for (int k = 0; k < n; k++) {
    launch_1d(compute_norm, 1, k, A, R);
    launch_1d(normalize_column, m, k, A, R, Q);
    launch_1d(project_columns, n - k - 1, k, A, R, Q);
    launch_2d(subtract_projections, m, n - k - 1, k, A, R, Q);
  }
}
