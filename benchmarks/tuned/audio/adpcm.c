// An ADPCM decoder of interleaved channels: 4-bit codes, with a step that adapts by two tables.
static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

void adpcm(long samples, long channels, unsigned char code[restrict samples][channels],
           short steps[restrict 89], signed char adjust[restrict 8],
           short out[restrict samples][channels]) {
  for (long c = 0; c < channels; c++) {
    int predicted = 0, position = 0;
    for (long n = 0; n < samples; n++) {
      int nibble = code[n][c], magnitude = nibble & 7;
      int change = ((2 * magnitude + 1) * steps[position]) >> 3;
      predicted += nibble & 8 ? -change : change;
      predicted = min(max(predicted, -32768), 32767);
      position = min(max(position + adjust[magnitude], 0), 88);
      out[n][c] = predicted;
    }
  }
}
