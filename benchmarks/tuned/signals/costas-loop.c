// A Costas loop per channel: it tracks the carrier of interleaved QPSK symbols and turns them back.
void costas_loop(long channels, long symbols, float gain, float drift_gain,
                 float in[restrict channels][symbols][2],
                 float out[restrict channels][symbols][2]) {
  for (long c = 0; c < channels; c++) {
    float cosine = 1.0f, sine = 0.0f, frequency = 0.0f;
    for (long n = 0; n < symbols; n++) {
      float re = in[c][n][0] * cosine + in[c][n][1] * sine;
      float im = in[c][n][1] * cosine - in[c][n][0] * sine;
      out[c][n][0] = re;
      out[c][n][1] = im;
      float error = (re > 0.0f ? im : -im) - (im > 0.0f ? re : -re);
      frequency += drift_gain * error;
      float turn = frequency + gain * error;
      // A small rotation, then one Newton step back to the unit circle.
      float x = cosine - turn * sine, y = sine + turn * cosine;
      float scale = 1.5f - 0.5f * (x * x + y * y);
      cosine = x * scale;
      sine = y * scale;
    }
  }
}
