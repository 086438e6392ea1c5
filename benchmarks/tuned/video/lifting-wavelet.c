// One level of the integer 5/3 wavelet transform of each 16-bit trace, by lifting in place.
void lifting_wavelet(long traces, long half, short x[restrict traces][2 * half + 1]) {
  for (long t = 0; t < traces; t++) {
    for (long i = 0; i < half; i++)
      x[t][2 * i + 1] -= (x[t][2 * i] + x[t][2 * i + 2]) >> 1;
    x[t][0] += (x[t][1] + 1) >> 1;
    for (long i = 1; i < half; i++)
      x[t][2 * i] += (x[t][2 * i - 1] + x[t][2 * i + 1] + 2) >> 2;
    x[t][2 * half] += (x[t][2 * half - 1] + 1) >> 1;
  }
}
