// Schroeder's reverberator on interleaved stereo: four feedback combs, then two all-pass filters.
void reverb(long frames, long history, float in[restrict frames][2], int delay[restrict 4],
            float feedback[restrict 4], float comb[restrict 4][frames + history][2],
            float mixed[restrict frames + 113][2], float diffused[restrict frames + 113][2],
            float wet[restrict frames + 113][2]) {
  // Each line starts with its past: `history` frames for a comb, and 113 for the others.
  for (long n = 0; n < frames; n++)
    for (long c = 0; c < 2; c++) {
      float sum = 0.0f;
      for (long k = 0; k < 4; k++) {
        float echo = comb[k][n + history - delay[k]][c];
        comb[k][n + history][c] = in[n][c] + feedback[k] * echo;
        sum += echo;
      }
      long now = n + 113;
      mixed[now][c] = 0.25f * sum;
      diffused[now][c] = mixed[now - 113][c] + 0.7f * (diffused[now - 113][c] - mixed[now][c]);
      wet[now][c] = diffused[now - 37][c] + 0.7f * (wet[now - 37][c] - diffused[now][c]);
    }
}
