// An FM receiver's front end: mix interleaved 8-bit I/Q down, then find the phase's rate of change.
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void fm_discriminator(long samples, unsigned char raw[restrict samples + 1][2],
                      float carrier[restrict samples + 1][2], float base[restrict samples + 1][2],
                      short audio[restrict samples]) {
  for (long n = 0; n <= samples; n++) {
    float i = raw[n][0] - 127.5f, q = raw[n][1] - 127.5f;
    base[n][0] = i * carrier[n][0] + q * carrier[n][1];
    base[n][1] = q * carrier[n][0] - i * carrier[n][1];
  }
  for (long n = 0; n < samples; n++) {
    float i = base[n + 1][0], q = base[n + 1][1];
    float turn = (q * base[n][0] - i * base[n][1]) / (i * i + q * q + 1e-6f);
    audio[n] = (int)minf(maxf(8192 * turn, -32768), 32767);
  }
}
