// A speech decoder's all-pole lattice filter in Q15, with new reflection coefficients each frame.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void lattice_synthesis(long frames, long samples, long order,
                       short reflection[restrict frames][order],
                       short residual[restrict frames][samples], short state[restrict order + 1],
                       short speech[restrict frames][samples]) {
  for (long f = 0; f < frames; f++)
    for (long n = 0; n < samples; n++) {
      int forward = residual[f][n];
      for (long i = order - 1; i >= 0; i--) {
        int k = reflection[f][i];
        forward = min(max(forward - ((k * state[i] + 16384) >> 15), -32768), 32767);
        state[i + 1] = min(max(state[i] + ((k * forward + 16384) >> 15), -32768), 32767);
      }
      state[0] = forward;
      speech[f][n] = forward;
    }
}
