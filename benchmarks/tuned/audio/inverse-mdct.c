// An audio decoder's inverse MDCT of 18 lines per band, windowed and added to the last block.
void inverse_mdct(long blocks, long bands, float line[restrict blocks][bands][18],
                  float basis[restrict 36][18], float window[restrict 36],
                  float tail[restrict bands][18], float out[restrict blocks][18][bands]) {
  for (long t = 0; t < blocks; t++)
    for (long b = 0; b < bands; b++)
      for (long n = 0; n < 18; n++) {
        float early = 0, late = 0;
        for (long k = 0; k < 18; k++) {
          early += line[t][b][k] * basis[n][k];
          late += line[t][b][k] * basis[n + 18][k];
        }
        out[t][n][b] = tail[b][n] + window[n] * early;
        tail[b][n] = window[n + 18] * late;
      }
}
