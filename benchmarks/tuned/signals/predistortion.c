// A transmitter's predistorter: a memory polynomial of orders 1, 3 and 5 on interleaved 16-bit I/Q.
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void predistortion(long samples, long memory, short in[restrict samples + memory - 1][2],
                   float gain[restrict memory][3][2], short out[restrict samples][2]) {
  for (long t = 0; t < samples; t++) {
    float re = 0, im = 0;
    for (long m = 0; m < memory; m++) {
      float i = in[t + memory - 1 - m][0] / 32768.0f, q = in[t + memory - 1 - m][1] / 32768.0f;
      float power = i * i + q * q;
      float a = gain[m][0][0] + power * (gain[m][1][0] + power * gain[m][2][0]);
      float b = gain[m][0][1] + power * (gain[m][1][1] + power * gain[m][2][1]);
      re += a * i - b * q;
      im += a * q + b * i;
    }
    out[t][0] = minf(maxf(re * 32768, -32768), 32767);
    out[t][1] = minf(maxf(im * 32768, -32768), 32767);
  }
}
