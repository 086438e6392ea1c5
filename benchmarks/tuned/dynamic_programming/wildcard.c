// Wildcard matching of each name against one pattern, where 0 is any run and 1 is any one letter.
void wildcard(long names, long letters, long symbols, unsigned char name[restrict names][letters],
              unsigned char pattern[restrict symbols],
              unsigned char fits[restrict symbols + 1][letters + 1],
              unsigned char matched[restrict names]) {
  for (long n = 0; n < names; n++) {
    fits[0][0] = 1;
    for (long j = 1; j <= letters; j++)
      fits[0][j] = 0;
    for (long i = 1; i <= symbols; i++) {
      int symbol = pattern[i - 1];
      fits[i][0] = fits[i - 1][0] & (symbol == 0);
      for (long j = 1; j <= letters; j++)
        if (symbol == 0)
          fits[i][j] = fits[i - 1][j] | fits[i][j - 1];
        else
          fits[i][j] = fits[i - 1][j - 1] & (symbol == 1 || symbol == name[n][j - 1]);
    }
    matched[n] = fits[symbols][letters];
  }
}
