// A 3x3 median filter of an 8-bit image, from the least, middle and greatest value of each column.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void median(long height, long width, unsigned char in[restrict height + 2][width + 2],
            unsigned char sorted[restrict 3][width + 2],
            unsigned char out[restrict height][width]) {
  for (long y = 0; y < height; y++) {
    for (long x = 0; x < width + 2; x++) {
      int a = in[y][x], b = in[y + 1][x], c = in[y + 2][x];
      sorted[0][x] = min(min(a, b), c);
      sorted[1][x] = max(min(a, b), min(max(a, b), c));
      sorted[2][x] = max(max(a, b), c);
    }
    for (long x = 0; x < width; x++) {
      int low = max(max(sorted[0][x], sorted[0][x + 1]), sorted[0][x + 2]);
      int high = min(min(sorted[2][x], sorted[2][x + 1]), sorted[2][x + 2]);
      int a = sorted[1][x], b = sorted[1][x + 1], c = sorted[1][x + 2];
      int middle = max(min(a, b), min(max(a, b), c));
      out[y][x] = max(min(low, middle), min(max(low, middle), high));
    }
  }
}
