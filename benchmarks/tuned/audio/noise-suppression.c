// A Wiener noise suppressor on interleaved spectra, with a decision-directed estimate of each SNR.
void noise_suppression(long frames, long bins, float spectrum[restrict frames][bins][2],
                       float noise[restrict bins], float clean[restrict bins]) {
  for (long f = 0; f < frames; f++)
    for (long k = 0; k < bins; k++) {
      float re = spectrum[f][k][0], im = spectrum[f][k][1];
      float power = re * re + im * im;
      if (power < 3.0f * noise[k])
        noise[k] = 0.98f * noise[k] + 0.02f * power;
      float excess = power / noise[k] - 1.0f;
      float prior = 0.96f * clean[k] / noise[k] + 0.04f * (excess > 0.0f ? excess : 0.0f);
      float gain = prior / (1.0f + prior);
      gain = gain > 0.1f ? gain : 0.1f;
      clean[k] = gain * gain * power;
      spectrum[f][k][0] = gain * re;
      spectrum[f][k][1] = gain * im;
    }
}
