// An echo canceller: an FIR filter that adapts after each sample, by normalised least mean squares.
void echo_canceller(long samples, long taps, float rate, float far[restrict samples + taps],
                    float near[restrict samples], float weight[restrict taps],
                    float residual[restrict samples]) {
  for (long n = 0; n < samples; n++) {
    float echo = 0, power = 1e-6f;
    for (long t = 0; t < taps; t++) {
      float x = far[n + taps - 1 - t];
      echo += weight[t] * x;
      power += x * x;
    }
    float error = near[n] - echo, gain = rate * error / power;
    residual[n] = error;
    for (long t = 0; t < taps; t++)
      weight[t] += gain * far[n + taps - 1 - t];
  }
}
