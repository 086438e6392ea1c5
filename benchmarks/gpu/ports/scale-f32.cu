__global__ void scale_vector(float alpha, Array<const float> x, Array<float> y) {
  int i = get_x();
  if (i < n) y[i] = alpha * x[i];
}

void run_port(float alpha, Array<const float> x, Array<float> y) {
  launch_1d(scale_vector, n, alpha, x, y);
}
