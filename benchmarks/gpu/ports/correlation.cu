__global__ void compute_moments(double count, In<m> data, Out<> mean, Out<> stddev) {
  int j = get_x();
  if (j >= m) return;
  double sum = 0.0, squares = 0.0;
  for (int i = 0; i < n; i++) sum += data[i][j];
  double average = mean[j] = sum / count;
  for (int i = 0; i < n; i++) squares += (data[i][j] - average) * (data[i][j] - average);
  double deviation = sqrt(squares / count);
  stddev[j] = deviation <= 0.1 ? 1.0 : deviation;
}

__global__ void normalize_data(double root, Out<m> data, In<> mean, In<> stddev) {
  int i = get_y(), j = get_x();
  if (i < n && j < m) data[i][j] = (data[i][j] - mean[j]) / (root * stddev[j]);
}

__global__ void correlate_columns(In<m> data, Out<m> corr) {
  int i = get_y(), j = get_x();
  if (j >= m || j < i) return;
  double sum = 0.0;
  for (int k = 0; k < n; k++) sum += data[k][i] * data[k][j];
  corr[j][i] = corr[i][j] = i == j ? 1.0 : sum;
}

void run_port(double count, Out<m> data, Out<m> corr, Out<> mean, Out<> stddev) {
  launch_1d(compute_moments, m, count, data, mean, stddev);
  launch_2d(normalize_data, n, m, sqrt(count), data, mean, stddev);
  launch_2d(correlate_columns, m, m, data, corr);
}
