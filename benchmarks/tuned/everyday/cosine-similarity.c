// The cosine similarity of a unit query vector to each stored embedding.
#include <math.h>

void cosine_similarity(long items, long dimensions, float query[restrict dimensions],
                       float embedding[restrict items][dimensions], float score[restrict items]) {
  for (long i = 0; i < items; i++) {
    float dot = 0, norm = 0;
    for (long k = 0; k < dimensions; k++) {
      dot += query[k] * embedding[i][k];
      norm += embedding[i][k] * embedding[i][k];
    }
    score[i] = dot / (sqrtf(norm) + 1e-8f);
  }
}
