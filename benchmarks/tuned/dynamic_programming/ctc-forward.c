// The forward pass of connectionist temporal classification, with probabilities scaled per frame.
void ctc_forward(long batch, long frames, long labels, long letters,
                 float chance[restrict batch][frames][letters], int label[restrict batch][labels],
                 double alpha[restrict frames + 1][2 * labels + 1],
                 double norm[restrict batch][frames]) {
  for (long b = 0; b < batch; b++) {
    for (long s = 0; s <= 2 * labels; s++)
      alpha[0][s] = s == 0 ? 1.0 : 0.0;
    for (long t = 0; t < frames; t++) {
      double total = 0;
      for (long s = 0; s <= 2 * labels; s++) {
        double sum = alpha[t][s];
        int letter = 0;
        if (s >= 1)
          sum += alpha[t][s - 1];
        if (s % 2 == 1) {
          letter = label[b][s / 2];
          if (s >= 3)
            if (letter != label[b][s / 2 - 1])
              sum += alpha[t][s - 2];
        }
        alpha[t + 1][s] = sum * chance[b][t][letter];
        total += alpha[t + 1][s];
      }
      for (long s = 0; s <= 2 * labels; s++)
        alpha[t + 1][s] /= total;
      norm[b][t] = total;
    }
  }
}
