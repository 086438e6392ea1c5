// One epoch of perceptron training: each misclassified sample updates the weights.
void perceptron_epoch(long samples, long features, float rate, float x[restrict samples][features],
                      int label[restrict samples], float w[restrict features]) {
  for (long i = 0; i < samples; i++) {
    float target = label[i] ? 1.0f : -1.0f;
    float score = 0;
    for (long j = 0; j < features; j++)
      score += w[j] * x[i][j];
    if (target * score <= 0)
      for (long j = 0; j < features; j++)
        w[j] += rate * target * x[i][j];
  }
}
