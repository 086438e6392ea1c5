// Advection along a line by finite volumes, with fifth-order WENO values at the faces.
void weno(long cells, long steps, float courant, float u[restrict cells + 5],
          float face[restrict cells + 1]) {
  for (long t = 0; t < steps; t++) {
    for (long i = 0; i <= cells; i++) {
      float a = u[i], b = u[i + 1], c = u[i + 2], d = u[i + 3], e = u[i + 4];
      float p0 = a - 2 * b + c, p1 = b - 2 * c + d, p2 = c - 2 * d + e;
      float q0 = a - 4 * b + 3 * c, q1 = b - d, q2 = 3 * c - 4 * d + e;
      float s0 = 1e-6f + 1.0833334f * p0 * p0 + 0.25f * q0 * q0;
      float s1 = 1e-6f + 1.0833334f * p1 * p1 + 0.25f * q1 * q1;
      float s2 = 1e-6f + 1.0833334f * p2 * p2 + 0.25f * q2 * q2;
      float w0 = 0.1f / (s0 * s0), w1 = 0.6f / (s1 * s1), w2 = 0.3f / (s2 * s2);
      face[i] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) +
                 w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
    }
    for (long i = 0; i < cells; i++)
      u[i + 3] -= courant * (face[i + 1] - face[i]);
  }
}
