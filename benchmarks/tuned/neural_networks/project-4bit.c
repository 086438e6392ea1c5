// A language model's projection: 4-bit weights, two to a byte, times int8 inputs, in blocks of 32.
void project_4bit(long tokens, long rows, long blocks,
                  unsigned char packed[restrict rows][blocks][16],
                  float scale[restrict rows][blocks], signed char x[restrict tokens][blocks][32],
                  float xscale[restrict tokens][blocks], float out[restrict tokens][rows]) {
  for (long t = 0; t < tokens; t++)
    for (long r = 0; r < rows; r++) {
      float sum = 0;
      for (long b = 0; b < blocks; b++) {
        int dot = 0;
        for (long k = 0; k < 16; k++) {
          int pair = packed[r][b][k];
          dot += ((pair & 15) - 8) * x[t][b][2 * k] + ((pair >> 4) - 8) * x[t][b][2 * k + 1];
        }
        sum += dot * scale[r][b] * xscale[t][b];
      }
      out[t][r] = sum;
    }
}
