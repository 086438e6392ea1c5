// Interleaved 16-bit stereo, low-pass filtered in Q15 and decimated by three.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void decimate(long frames, long taps, short in[restrict 3 * frames + taps][2],
              short filter[restrict taps], short out[restrict frames][2]) {
  for (long n = 0; n < frames; n++)
    for (long side = 0; side < 2; side++) {
      int sum = 16384;
      for (long t = 0; t < taps; t++)
        sum += filter[t] * in[3 * n + taps - 1 - t][side];
      out[n][side] = min(max(sum >> 15, -32768), 32767);
    }
}
