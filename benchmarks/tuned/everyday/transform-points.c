// Applies a 3x4 affine transformation to an array of 3D points.
void transform_points(long n, float m[restrict 3][4], float in[restrict n][3],
                      float out[restrict n][3]) {
  for (long i = 0; i < n; i++) {
    float x = in[i][0], y = in[i][1], z = in[i][2];
    out[i][0] = m[0][0] * x + m[0][1] * y + m[0][2] * z + m[0][3];
    out[i][1] = m[1][0] * x + m[1][1] * y + m[1][2] * z + m[1][3];
    out[i][2] = m[2][0] * x + m[2][1] * y + m[2][2] * z + m[2][3];
  }
}
