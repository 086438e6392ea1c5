// Adds each channel's bias and applies the hard-swish activation, in place.
void hard_swish(long channels, long pixels, float bias[restrict channels],
                float x[restrict channels][pixels]) {
  for (long c = 0; c < channels; c++)
    for (long i = 0; i < pixels; i++) {
      float value = x[c][i] + bias[c];
      float gate = value + 3;
      gate = gate < 0 ? 0 : gate;
      gate = gate > 6 ? 6 : gate;
      x[c][i] = value * gate / 6;
    }
}
