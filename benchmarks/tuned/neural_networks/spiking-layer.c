// A spiking layer of leaky integrate-and-fire neurons, with int8 synapses and 16-bit potentials.
void spiking_layer(long steps, long inputs, long neurons, int threshold,
                   unsigned char spike[restrict steps][inputs],
                   signed char synapse[restrict inputs][neurons], short potential[restrict neurons],
                   unsigned char fired[restrict steps][neurons]) {
  for (long t = 0; t < steps; t++) {
    for (long i = 0; i < inputs; i++)
      if (spike[t][i])
        for (long n = 0; n < neurons; n++)
          potential[n] += synapse[i][n];
    for (long n = 0; n < neurons; n++) {
      int level = potential[n] - (potential[n] >> 3);
      fired[t][n] = level > threshold;
      potential[n] = level > threshold ? 0 : level;
    }
  }
}
