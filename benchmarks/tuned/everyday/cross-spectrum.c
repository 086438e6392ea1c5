// Accumulates the cross-spectrum of two channels over segments of interleaved complex bins.
void cross_spectrum(long segments, long bins, float a[restrict segments][bins][2],
                    float b[restrict segments][bins][2], float out[restrict bins][2]) {
  for (long s = 0; s < segments; s++)
    for (long k = 0; k < bins; k++) {
      out[k][0] += a[s][k][0] * b[s][k][0] + a[s][k][1] * b[s][k][1];
      out[k][1] += a[s][k][1] * b[s][k][0] - a[s][k][0] * b[s][k][1];
    }
}
