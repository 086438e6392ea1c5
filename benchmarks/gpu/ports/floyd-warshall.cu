// Correct only if no path[k][k] is negative: step k then leaves row k and column k unchanged.
__global__ void relax_paths(int k, Array<int, n> path) {
  int i = get_y(), j = get_x();
  if (i >= n || j >= n) return;
  int length = path[i][k] + path[k][j];
  if (length < path[i][j]) path[i][j] = length;
}

void run_port(Array<int, n> path) {
  for (int k = 0; k < n; k++) launch_2d(relax_paths, n, n, k, path);
}
