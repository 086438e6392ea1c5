// A satellite receiver's code search: int8 I/Q against each spreading code at each circular shift.
void code_search(long satellites, long chips, signed char signal[restrict chips][2],
                 unsigned char code[restrict satellites][chips],
                 float power[restrict satellites][chips]) {
  for (long s = 0; s < satellites; s++)
    for (long shift = 0; shift < chips; shift++) {
      int i = 0, q = 0;
      for (long n = 0; n < chips; n++) {
        long place = n + shift < chips ? n + shift : n + shift - chips;
        int sign = 1 - 2 * code[s][place];
        i += sign * signal[n][0];
        q += sign * signal[n][1];
      }
      power[s][shift] = (float)i * i + (float)q * q;
    }
}
