// A flow network's correlation layer, channels first: two feature maps compared at 9x9 offsets.
void cost_volume(long channels, long height, long width,
                 float first[restrict channels][height][width],
                 float second[restrict channels][height + 8][width + 8],
                 float volume[restrict 9][9][height][width]) {
  for (long dy = 0; dy < 9; dy++)
    for (long dx = 0; dx < 9; dx++)
      for (long y = 0; y < height; y++)
        for (long x = 0; x < width; x++) {
          float sum = 0.0f;
          for (long c = 0; c < channels; c++)
            sum += first[c][y][x] * second[c][y + dy][x + dx];
          float mean = sum / channels;
          volume[dy][dx][y][x] = mean > 0.0f ? mean : 0.1f * mean;
        }
}
