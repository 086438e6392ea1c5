__global__ void apply_bias(Array<const float, n> x, Array<const float> bias, Array<float, n> y) {
  int i = get_y(), j = get_x();
  if (i >= m || j >= n) return;
  float sum = x[i][j] + bias[j];
  y[i][j] = sum > 0.0f ? sum : 0.0f;
}

void run_port(Array<const float, n> x, Array<const float> bias, Array<float, n> y) {
  launch_2d(apply_bias, m, n, x, bias, y);
}
