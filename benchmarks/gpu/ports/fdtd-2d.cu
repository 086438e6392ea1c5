__global__ void update_ey(int t, Out<ny> ey, In<ny> hz, In<> source) {
  int i = get_y(), j = get_x();
  if (i < nx && j < ny) ey[i][j] = i == 0 ? source[t] : ey[i][j] - 0.5 * (hz[i][j] - hz[i - 1][j]);
}

__global__ void update_ex(Out<ny> ex, In<ny> hz) {
  int i = get_y(), j = get_x();
  if (i < nx && j >= 1 && j < ny) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
}

__global__ void update_hz(In<ny> ex, In<ny> ey, Out<ny> hz) {
  int i = get_y(), j = get_x();
  if (i < nx - 1 && j < ny - 1)
    hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
}

void run_port(Out<ny> ex, Out<ny> ey, Out<ny> hz, In<> source) {
  for (int t = 0; t < tmax; t++) {
    launch_2d(update_ey, nx, ny, t, ey, hz, source);
    launch_2d(update_ex, nx, ny, ex, hz);
    launch_2d(update_hz, nx, ny, ex, ey, hz);
  }
}
