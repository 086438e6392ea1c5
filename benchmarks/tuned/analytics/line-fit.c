// The slope and intercept of a least-squares line.
void line_fit(long n, double x[restrict n], double y[restrict n], double line[restrict 2]) {
  double sx = 0, sy = 0, sxx = 0, sxy = 0;
  for (long i = 0; i < n; i++) {
    sx += x[i];
    sy += y[i];
    sxx += x[i] * x[i];
    sxy += x[i] * y[i];
  }
  double slope = (n * sxy - sx * sy) / (n * sxx - sx * sx);
  line[0] = slope;
  line[1] = (sy - slope * sx) / n;
}
