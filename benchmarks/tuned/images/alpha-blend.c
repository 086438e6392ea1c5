// A stack of 8-bit RGBA layers, each blended over an RGB canvas by its alpha.
void alpha_blend(long layers, long height, long width,
                 unsigned char layer[restrict layers][height][width][4],
                 unsigned char canvas[restrict height][width][3]) {
  for (long l = 0; l < layers; l++)
    for (long y = 0; y < height; y++)
      for (long x = 0; x < width; x++) {
        int alpha = layer[l][y][x][3];
        for (long c = 0; c < 3; c++)
          canvas[y][x][c] =
              (layer[l][y][x][c] * alpha + canvas[y][x][c] * (255 - alpha) + 127) / 255;
      }
}
