// A transformer's feed-forward block: widen each token, apply GELU, narrow it and add the residual.
#include <math.h>

void feed_forward(long tokens, long width, long hidden, float x[restrict tokens][width],
                  float up[restrict hidden][width], float bias[restrict hidden],
                  float down[restrict width][hidden], float active[restrict hidden],
                  float y[restrict tokens][width]) {
  for (long t = 0; t < tokens; t++) {
    for (long h = 0; h < hidden; h++) {
      float z = bias[h];
      for (long i = 0; i < width; i++)
        z += up[h][i] * x[t][i];
      active[h] = 0.5f * z * (1 + tanhf(0.7978846f * (z + 0.044715f * z * z * z)));
    }
    for (long i = 0; i < width; i++) {
      float sum = 0;
      for (long h = 0; h < hidden; h++)
        sum += down[i][h] * active[h];
      y[t][i] = x[t][i] + sum;
    }
  }
}
