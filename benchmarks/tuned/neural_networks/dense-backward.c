// The backward pass of a dense layer with ReLU: gradients of its input, weights and bias.
void dense_backward(long batch, long outputs, long inputs, float in[restrict batch][inputs],
                    float weights[restrict outputs][inputs], float out[restrict batch][outputs],
                    float d_out[restrict batch][outputs], float d_in[restrict batch][inputs],
                    float d_weights[restrict outputs][inputs], float d_bias[restrict outputs]) {
  for (long b = 0; b < batch; b++)
    for (long o = 0; o < outputs; o++) {
      float delta = out[b][o] > 0 ? d_out[b][o] : 0;
      d_bias[o] += delta;
      for (long i = 0; i < inputs; i++) {
        d_weights[o][i] += delta * in[b][i];
        d_in[b][i] += delta * weights[o][i];
      }
    }
}
