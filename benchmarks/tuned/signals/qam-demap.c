// Soft demapping of 16-QAM: each bit's max-log likelihood ratio in int8, from interleaved I/Q.
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void qam_demap(long symbols, float gain, float received[restrict symbols][2],
               float point[restrict 16][2], float distance[restrict 16],
               signed char ratio[restrict symbols][4]) {
  for (long s = 0; s < symbols; s++) {
    for (long p = 0; p < 16; p++) {
      float di = received[s][0] - point[p][0], dq = received[s][1] - point[p][1];
      distance[p] = di * di + dq * dq;
    }
    for (long bit = 0; bit < 4; bit++) {
      float zero = 1e30f, one = 1e30f;
      for (long p = 0; p < 16; p++)
        if ((p >> bit) & 1)
          one = minf(one, distance[p]);
        else
          zero = minf(zero, distance[p]);
      ratio[s][bit] = (int)minf(maxf(gain * (one - zero), -127), 127);
    }
  }
}
