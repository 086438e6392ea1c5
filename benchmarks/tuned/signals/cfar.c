// A cell-averaging CFAR radar detector: each cell against the noise beyond its two guard cells.
static float maxf(float a, float b) { return a > b ? a : b; }

void cfar(long pulses, long cells, long training, float factor,
          float power[restrict pulses][cells + 2 * training + 4],
          unsigned char hit[restrict pulses][cells], int hits[restrict pulses]) {
  for (long p = 0; p < pulses; p++) {
    int count = 0;
    for (long c = 0; c < cells; c++) {
      float before = 0, after = 0;
      for (long k = 0; k < training; k++) {
        before += power[p][c + k];
        after += power[p][c + training + 5 + k];
      }
      int found = power[p][c + training + 2] > factor * maxf(before, after) / training;
      hit[p][c] = found;
      count += found;
    }
    hits[p] = count;
  }
}
