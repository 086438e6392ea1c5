// Floyd-Steinberg dithering of a grey image to black and white, with the errors in sixteenths.
void dither(long height, long width, unsigned char in[restrict height][width],
            short error[restrict height + 1][width + 2],
            unsigned char out[restrict height][width]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int wanted = in[y][x] + ((error[y][x + 1] + 8) >> 4);
      int shown = wanted < 128 ? 0 : 255, miss = wanted - shown;
      out[y][x] = shown;
      error[y][x + 2] += 7 * miss;
      error[y + 1][x] += 3 * miss;
      error[y + 1][x + 1] += 5 * miss;
      error[y + 1][x + 2] += miss;
    }
}
