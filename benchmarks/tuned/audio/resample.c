// Polyphase resampling of interleaved stereo from 48 kHz to 44.1 kHz: 147 frames for each 160.
void resample(long frames, long taps, float in[restrict 2 * frames + taps][2],
              float filter[restrict 147][taps], float out[restrict frames][2]) {
  for (long n = 0; n < frames; n++) {
    long first = 160 * n / 147, phase = 160 * n % 147;
    float left = 0, right = 0;
    for (long t = 0; t < taps; t++) {
      left += filter[phase][t] * in[first + t][0];
      right += filter[phase][t] * in[first + t][1];
    }
    out[n][0] = left;
    out[n][1] = right;
  }
}
