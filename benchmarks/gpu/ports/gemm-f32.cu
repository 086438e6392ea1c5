using Matrix = Array<const float, n>;

__global__ void multiply(Array<float, n> C, Matrix A, Matrix B) {
  int i = get_y(), j = get_x();
  if (i >= n || j >= n) return;
  float sum = C[i][j];
  for (int k = 0; k < n; k++) sum += A[i][k] * B[k][j];
  C[i][j] = sum;
}

void run_port(Array<float, n> C, Matrix A, Matrix B) { launch_2d(multiply, n, n, C, A, B); }
