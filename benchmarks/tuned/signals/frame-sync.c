// Schmidl-Cox timing of OFDM frames: how well 32 samples of interleaved 16-bit I/Q match the next.
void frame_sync(long samples, short in[restrict samples + 63][2], float metric[restrict samples]) {
  for (long n = 0; n < samples; n++) {
    int re = 0, im = 0, energy = 0;
    for (long k = 0; k < 32; k++) {
      int ar = in[n + k][0], ai = in[n + k][1];
      int br = in[n + k + 32][0], bi = in[n + k + 32][1];
      re += ar * br + ai * bi;
      im += ar * bi - ai * br;
      energy += br * br + bi * bi;
    }
    float x = re, y = im, power = energy;
    metric[n] = (x * x + y * y) / (power * power + 1.0f);
  }
}
