// The local weekday, hour and minute of Unix timestamps.
#include <stdint.h>

void timestamp_fields(long n, int utc_offset, int64_t seconds[restrict n],
                      uint8_t weekday[restrict n], uint8_t hour[restrict n],
                      uint8_t minute[restrict n]) {
  for (long i = 0; i < n; i++) {
    int64_t local = seconds[i] + utc_offset;
    int time_of_day = local % 86400;
    weekday[i] = (local / 86400 + 4) % 7;
    hour[i] = time_of_day / 3600;
    minute[i] = time_of_day % 3600 / 60;
  }
}
