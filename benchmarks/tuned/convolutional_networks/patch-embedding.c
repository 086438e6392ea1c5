// A vision transformer's patch embedding: 4x4 patches of 8-bit RGB, normalised and projected.
void patch_embedding(long rows, long columns, long width,
                     unsigned char image[restrict 4 * rows][4 * columns][3],
                     float scale[restrict 3], float weight[restrict width][4][4][3],
                     float bias[restrict width], float token[restrict rows][columns][width]) {
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < columns; c++)
      for (long o = 0; o < width; o++) {
        float sum = bias[o];
        for (long y = 0; y < 4; y++)
          for (long x = 0; x < 4; x++)
            for (long k = 0; k < 3; k++)
              sum += (image[4 * r + y][4 * c + x][k] - 128) * scale[k] * weight[o][y][x][k];
        token[r][c][o] = sum;
      }
}
