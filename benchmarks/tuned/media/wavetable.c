// A wavetable oscillator with linear interpolation, added to a mix buffer.
void wavetable(long n, float step, float gain, float table[restrict 2049], float out[restrict n]) {
  float phase = 0;
  for (long i = 0; i < n; i++) {
    int index = (int)phase;
    float fraction = phase - index;
    out[i] += gain * (table[index] + fraction * (table[index + 1] - table[index]));
    phase += step;
    if (phase >= 2048)
      phase -= 2048;
  }
}
