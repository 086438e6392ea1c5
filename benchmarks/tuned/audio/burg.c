// Burg's method: the reflection coefficients of each frame, from its forward and backward errors.
void burg(long frames, long samples, long order, float signal[restrict frames][samples],
          float forward[restrict samples], float backward[restrict samples],
          float reflection[restrict frames][order]) {
  for (long f = 0; f < frames; f++) {
    for (long i = 0; i < samples; i++) {
      forward[i] = signal[f][i];
      backward[i] = signal[f][i];
    }
    for (long m = 0; m < order; m++) {
      float cross = 0, energy = 0;
      for (long i = 0; i < samples - m - 1; i++) {
        float a = forward[i + m + 1], b = backward[i];
        cross += a * b;
        energy += a * a + b * b;
      }
      float k = -2 * cross / energy;
      reflection[f][m] = k;
      for (long i = 0; i < samples - m - 1; i++) {
        float a = forward[i + m + 1], b = backward[i];
        forward[i + m + 1] = a + k * b;
        backward[i] = b + k * a;
      }
    }
  }
}
