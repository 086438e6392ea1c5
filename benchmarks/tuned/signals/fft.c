// A 256-point FFT of each interleaved frame, in constant geometry, left in bit-reversed order.
void fft(long frames, float twiddle[restrict 8][128][2], float data[restrict frames][256][2],
         float work[restrict 256][2]) {
  for (long f = 0; f < frames; f++)
    for (long stage = 0; stage < 8; stage++) {
      for (long k = 0; k < 128; k++) {
        float ar = data[f][k][0], ai = data[f][k][1];
        float br = data[f][k + 128][0], bi = data[f][k + 128][1];
        float wr = twiddle[stage][k][0], wi = twiddle[stage][k][1];
        float dr = ar - br, di = ai - bi;
        work[2 * k][0] = ar + br;
        work[2 * k][1] = ai + bi;
        work[2 * k + 1][0] = dr * wr - di * wi;
        work[2 * k + 1][1] = dr * wi + di * wr;
      }
      for (long k = 0; k < 256; k++) {
        data[f][k][0] = work[k][0];
        data[f][k][1] = work[k][1];
      }
    }
}
