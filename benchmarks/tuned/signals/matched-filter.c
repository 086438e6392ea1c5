// Radar pulse compression: the power of each echo's correlation with a chirp, in interleaved I/Q.
void matched_filter(long pulses, long ranges, long taps,
                    float echo[restrict pulses][ranges + taps - 1][2],
                    float chirp[restrict taps][2], float power[restrict pulses][ranges]) {
  for (long p = 0; p < pulses; p++)
    for (long r = 0; r < ranges; r++) {
      float re = 0, im = 0;
      for (long t = 0; t < taps; t++) {
        re += echo[p][r + t][0] * chirp[t][0] + echo[p][r + t][1] * chirp[t][1];
        im += echo[p][r + t][1] * chirp[t][0] - echo[p][r + t][0] * chirp[t][1];
      }
      power[p][r] = re * re + im * im;
    }
}
