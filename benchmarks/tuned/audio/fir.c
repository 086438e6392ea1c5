// A direct-form FIR filter. The input starts with taps - 1 samples of history.
void fir(long n, long taps, float h[restrict taps], float x[restrict n + taps - 1],
         float y[restrict n]) {
  for (long i = 0; i < n; i++) {
    float sum = 0.0f;
    for (long k = 0; k < taps; k++)
      sum += h[k] * x[i + taps - 1 - k];
    y[i] = sum;
  }
}
