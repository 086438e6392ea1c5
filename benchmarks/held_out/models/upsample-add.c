// Adds a coarse feature map, upsampled 2x by repetition, to the next level of a pyramid.
void upsample_add(long channels, long height, long width,
                  float coarse[restrict channels][height][width],
                  float fine[restrict channels][2 * height][2 * width]) {
  for (long c = 0; c < channels; c++)
    for (long y = 0; y < 2 * height; y++)
      for (long x = 0; x < 2 * width; x++)
        fine[c][y][x] += coarse[c][y / 2][x / 2];
}
