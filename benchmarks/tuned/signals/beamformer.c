// A delay-and-sum beamformer over interleaved 16-bit microphones, with whole-sample delays.
void beamformer(long beams, long samples, long microphones,
                short in[restrict samples + 64][microphones],
                int delay[restrict beams][microphones], float shading[restrict microphones],
                float out[restrict beams][samples]) {
  for (long b = 0; b < beams; b++)
    for (long n = 0; n < samples; n++) {
      float sum = 0;
      for (long m = 0; m < microphones; m++)
        sum += shading[m] * in[n + delay[b][m]][m];
      out[b][n] = sum / microphones;
    }
}
