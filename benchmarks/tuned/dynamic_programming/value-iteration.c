// Value iteration for a Markov decision process, with the best action of each state.
void value_iteration(long sweeps, long states, long actions, float discount,
                     float chance[restrict states][actions][states],
                     float reward[restrict states][actions], float value[restrict states],
                     float next[restrict states], int policy[restrict states]) {
  for (long t = 0; t < sweeps; t++) {
    for (long s = 0; s < states; s++) {
      float best = -1e30f;
      int choice = 0;
      for (long a = 0; a < actions; a++) {
        float expected = 0;
        for (long to = 0; to < states; to++)
          expected += chance[s][a][to] * value[to];
        float worth = reward[s][a] + discount * expected;
        if (worth > best) {
          best = worth;
          choice = a;
        }
      }
      next[s] = best;
      policy[s] = choice;
    }
    for (long s = 0; s < states; s++)
      value[s] = next[s];
  }
}
