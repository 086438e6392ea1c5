// The autocorrelation of each frame of 16-bit speech, as a pitch tracker needs it.
void autocorrelation(long frames, long samples, long lags, short speech[restrict frames][samples],
                     int out[restrict frames][lags]) {
  for (long f = 0; f < frames; f++)
    for (long lag = 0; lag < lags; lag++) {
      int sum = 0;
      for (long n = lag; n < samples; n++)
        sum += speech[f][n] * speech[f][n - lag];
      out[f][lag] = sum;
    }
}
