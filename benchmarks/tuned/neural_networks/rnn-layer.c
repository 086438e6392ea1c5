// A recurrent layer with ReLU over one sequence. `state[0]` is the initial state.
void rnn_layer(long steps, long hidden, long inputs, float x[restrict steps][inputs],
               float W[restrict hidden][inputs], float U[restrict hidden][hidden],
               float bias[restrict hidden], float state[restrict steps + 1][hidden]) {
  for (long t = 0; t < steps; t++)
    for (long h = 0; h < hidden; h++) {
      float sum = bias[h];
      for (long i = 0; i < inputs; i++)
        sum += W[h][i] * x[t][i];
      for (long k = 0; k < hidden; k++)
        sum += U[h][k] * state[t][k];
      state[t + 1][h] = sum > 0 ? sum : 0;
    }
}
