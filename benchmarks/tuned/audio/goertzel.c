// The power of chosen tones in each block of 16-bit audio, by Goertzel's recurrence.
void goertzel(long blocks, long tones, long samples, short audio[restrict blocks][samples],
              double coefficient[restrict tones], double power[restrict blocks][tones]) {
  for (long b = 0; b < blocks; b++)
    for (long k = 0; k < tones; k++) {
      double last = 0, before = 0;
      for (long n = 0; n < samples; n++) {
        double next = audio[b][n] + coefficient[k] * last - before;
        before = last;
        last = next;
      }
      power[b][k] = last * last + before * before - coefficient[k] * last * before;
    }
}
