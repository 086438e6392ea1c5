// The forward pass of Viterbi decoding, in log probabilities, with back pointers.
void viterbi(long steps, long states, long symbols, int observed[restrict steps],
             float start[restrict states], float transition[restrict states][states],
             float emission[restrict states][symbols], float score[restrict steps][states],
             int back[restrict steps][states]) {
  for (long s = 0; s < states; s++)
    score[0][s] = start[s] + emission[s][observed[0]];
  for (long t = 1; t < steps; t++)
    for (long s = 0; s < states; s++) {
      float best = -1e30f;
      int from = 0;
      for (long p = 0; p < states; p++) {
        float candidate = score[t - 1][p] + transition[p][s];
        if (candidate > best) {
          best = candidate;
          from = p;
        }
      }
      score[t][s] = best + emission[s][observed[t]];
      back[t][s] = from;
    }
}
