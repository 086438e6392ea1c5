// The predictions of an ensemble of complete decision trees of depth six.
void boosted_trees(long samples, long trees, long features, float x[restrict samples][features],
                   int feature[restrict trees][63], float threshold[restrict trees][63],
                   float leaf[restrict trees][64], float prediction[restrict samples]) {
  for (long i = 0; i < samples; i++) {
    float score = 0;
    for (long t = 0; t < trees; t++) {
      int node = 0;
      for (long depth = 0; depth < 6; depth++)
        node = 2 * node + (x[i][feature[t][node]] < threshold[t][node] ? 1 : 2);
      score += leaf[t][node - 63];
    }
    prediction[i] = score;
  }
}
