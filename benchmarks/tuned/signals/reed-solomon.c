// The 16 syndromes of each Reed-Solomon packet of 204 bytes, by Horner's rule with log tables.
void reed_solomon(long packets, unsigned char received[restrict packets][204],
                  unsigned char logarithm[restrict 256], unsigned char power[restrict 512],
                  unsigned char syndrome[restrict packets][16]) {
  for (long p = 0; p < packets; p++)
    for (long root = 0; root < 16; root++) {
      int value = 0;
      for (long i = 0; i < 204; i++) {
        if (value != 0)
          value = power[logarithm[value] + root];
        value ^= received[p][i];
      }
      syndrome[p][root] = value;
    }
}
