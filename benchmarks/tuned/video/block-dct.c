// JPEG's forward transform: the separable DCT of each 8x8 block, then quantisation.
void block_dct(long rows, long columns, unsigned char image[restrict 8 * rows][8 * columns],
               float basis[restrict 8][8], float steps[restrict 8][8], float half[restrict 8][8],
               short out[restrict rows][columns][8][8]) {
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < columns; c++) {
      for (long y = 0; y < 8; y++)
        for (long u = 0; u < 8; u++) {
          float sum = 0;
          for (long x = 0; x < 8; x++)
            sum += (image[8 * r + y][8 * c + x] - 128) * basis[u][x];
          half[y][u] = sum;
        }
      for (long v = 0; v < 8; v++)
        for (long u = 0; u < 8; u++) {
          float sum = 0;
          for (long y = 0; y < 8; y++)
            sum += basis[v][y] * half[y][u];
          out[r][c][v][u] = sum / steps[v][u];
        }
    }
}
