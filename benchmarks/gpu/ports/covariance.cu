__global__ void compute_means(double count, In<m> data, Out<> mean) {
  int j = get_x();
  if (j >= m) return;
  double sum = 0.0;
  for (int i = 0; i < n; i++) sum += data[i][j];
  mean[j] = sum / count;
}

__global__ void center_data(Out<m> data, In<> mean) {
  int i = get_y(), j = get_x();
  if (i < n && j < m) data[i][j] -= mean[j];
}

__global__ void multiply_columns(double count, In<m> data, Out<m> cov) {
  int i = get_y(), j = get_x();
  if (j >= m || j < i) return;
  double sum = 0.0;
  for (int k = 0; k < n; k++) sum += data[k][i] * data[k][j];
  cov[j][i] = cov[i][j] = sum / (count - 1.0);
}

void run_port(double count, Out<m> data, Out<m> cov, Out<> mean) {
  launch_1d(compute_means, m, count, data, mean);
  launch_2d(center_data, n, m, data, mean);
  launch_2d(multiply_columns, m, m, count, data, cov);
}
