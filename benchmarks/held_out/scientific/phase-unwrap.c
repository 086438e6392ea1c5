// Removes the jumps of 2 pi from each channel's phase.
void phase_unwrap(long channels, long n, float phase[restrict channels][n],
                  float out[restrict channels][n]) {
  for (long c = 0; c < channels; c++) {
    int turns = 0;
    out[c][0] = phase[c][0];
    for (long i = 1; i < n; i++) {
      float jump = phase[c][i] - phase[c][i - 1];
      if (jump > 3.1415927f)
        turns--;
      else if (jump < -3.1415927f)
        turns++;
      out[c][i] = phase[c][i] + turns * 6.2831855f;
    }
  }
}
