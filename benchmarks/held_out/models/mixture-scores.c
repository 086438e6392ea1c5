// The log-likelihood of each frame under each diagonal Gaussian of a mixture.
void mixture_scores(long frames, long components, long dimensions,
                    float x[restrict frames][dimensions],
                    float mean[restrict components][dimensions],
                    float precision[restrict components][dimensions],
                    float offset[restrict components], float score[restrict frames][components]) {
  for (long f = 0; f < frames; f++)
    for (long c = 0; c < components; c++) {
      float sum = 0;
      for (long d = 0; d < dimensions; d++) {
        float difference = x[f][d] - mean[c][d];
        sum += difference * difference * precision[c][d];
      }
      score[f][c] = offset[c] - 0.5f * sum;
    }
}
