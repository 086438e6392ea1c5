// CKY parsing: the best log probability of each symbol over each span, for a dense binary grammar.
static float maxf(float a, float b) { return a > b ? a : b; }

void cky(long words, long symbols, float lexical[restrict words][symbols],
         float rule[restrict symbols][symbols][symbols],
         float chart[restrict words][words + 1][symbols]) {
  for (long i = 0; i < words; i++)
    for (long a = 0; a < symbols; a++)
      chart[i][i + 1][a] = lexical[i][a];
  for (long span = 2; span <= words; span++)
    for (long i = 0; i <= words - span; i++)
      for (long a = 0; a < symbols; a++) {
        float best = -1e30f;
        for (long k = i + 1; k < i + span; k++)
          for (long b = 0; b < symbols; b++)
            for (long c = 0; c < symbols; c++)
              best = maxf(best, rule[a][b][c] + chart[i][k][b] + chart[k][i + span][c]);
        chart[i][i + span][a] = best;
      }
}
