// A third-order CIC filter that decimates interleaved 16-bit I/Q by 16, with integrators that wrap.
void cic_decimator(long outputs, short in[restrict 16 * outputs][2],
                   unsigned integrator[restrict 2][3], unsigned delay[restrict 2][3],
                   short out[restrict outputs][2]) {
  for (long n = 0; n < outputs; n++)
    for (long c = 0; c < 2; c++) {
      for (long k = 0; k < 16; k++) {
        integrator[c][0] += in[16 * n + k][c];
        for (long stage = 1; stage < 3; stage++)
          integrator[c][stage] += integrator[c][stage - 1];
      }
      unsigned value = integrator[c][2];
      for (long stage = 0; stage < 3; stage++) {
        unsigned previous = delay[c][stage];
        delay[c][stage] = value;
        value -= previous;
      }
      out[n][c] = (int)value >> 12;
    }
}
