// A quantised dense layer: an int8 matrix product summed in int32, rescaled, then ReLU.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void dense_i8(long batch, long outputs, long inputs, signed char in[restrict batch][inputs],
              signed char weights[restrict outputs][inputs], int bias[restrict outputs],
              signed char out[restrict batch][outputs]) {
  for (long b = 0; b < batch; b++)
    for (long o = 0; o < outputs; o++) {
      int sum = bias[o];
      for (long i = 0; i < inputs; i++)
        sum += in[b][i] * weights[o][i];
      out[b][o] = min(max((sum + 1024) >> 11, 0), 127);
    }
}
