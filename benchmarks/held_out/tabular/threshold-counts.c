// The true and false positives of a classifier at each threshold, for a ROC curve.
#include <stdint.h>

void threshold_counts(long n, long thresholds, float score[restrict n], uint8_t label[restrict n],
                      float threshold[restrict thresholds], int true_positives[restrict thresholds],
                      int false_positives[restrict thresholds]) {
  for (long t = 0; t < thresholds; t++) {
    int positives = 0, hits = 0;
    for (long i = 0; i < n; i++)
      if (score[i] >= threshold[t]) {
        positives++;
        hits += label[i];
      }
    true_positives[t] = hits;
    false_positives[t] = positives - hits;
  }
}
