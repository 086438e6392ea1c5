// Parses the leading decimal digits of each fixed-width text field.
void parse_integers(long rows, long width, char field[restrict rows][width],
                    int out[restrict rows]) {
  for (long i = 0; i < rows; i++) {
    int value = 0;
    for (long j = 0; j < width; j++) {
      char c = field[i][j];
      if (c < '0' || c > '9')
        break;
      value = value * 10 + (c - '0');
    }
    out[i] = value;
  }
}
