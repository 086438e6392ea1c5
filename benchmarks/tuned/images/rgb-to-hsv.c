// Interleaved 8-bit RGB to interleaved hue, saturation and value, with the hue in half degrees.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void rgb_to_hsv(long height, long width, unsigned char rgb[restrict height][width][3],
                unsigned char hsv[restrict height][width][3]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++) {
      int r = rgb[y][x][0], g = rgb[y][x][1], b = rgb[y][x][2];
      int top = max(r, max(g, b)), range = top - min(r, min(g, b));
      float hue = 0, saturation = 0;
      if (range > 0) {
        saturation = 255.0f * range / top;
        if (top == r)
          hue = 30.0f * (g - b) / range;
        else if (top == g)
          hue = 60 + 30.0f * (b - r) / range;
        else
          hue = 120 + 30.0f * (r - g) / range;
        if (hue < 0)
          hue += 180;
      }
      hsv[y][x][0] = hue;
      hsv[y][x][1] = saturation + 0.5f;
      hsv[y][x][2] = top;
    }
}
