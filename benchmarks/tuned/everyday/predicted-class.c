// The index of the largest logit of each sample.
void predicted_class(long samples, long classes, float logits[restrict samples][classes],
                     int label[restrict samples]) {
  for (long i = 0; i < samples; i++) {
    int best = 0;
    float largest = logits[i][0];
    for (long c = 1; c < classes; c++)
      if (logits[i][c] > largest) {
        largest = logits[i][c];
        best = c;
      }
    label[i] = best;
  }
}
