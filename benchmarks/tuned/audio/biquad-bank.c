// One signal through a bank of second-order IIR filters, in transposed direct form II.
void biquad_bank(long bands, long n, float b[restrict bands][3], float a[restrict bands][2],
                 float x[restrict n], float y[restrict bands][n]) {
  for (long k = 0; k < bands; k++) {
    float z1 = 0.0f, z2 = 0.0f;
    for (long i = 0; i < n; i++) {
      float in = x[i];
      float out = b[k][0] * in + z1;
      z1 = b[k][1] * in - a[k][0] * out + z2;
      z2 = b[k][2] * in - a[k][1] * out;
      y[k][i] = out;
    }
  }
}
