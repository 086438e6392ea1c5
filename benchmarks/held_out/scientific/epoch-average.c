// The evoked response: the mean of the windows of a recording that start at each onset.
#include <stdint.h>

void epoch_average(long epochs, long length, float gain, int onset[restrict epochs],
                   int16_t signal[restrict 40 * epochs + length], float response[restrict length]) {
  for (long i = 0; i < length; i++)
    response[i] = 0;
  for (long e = 0; e < epochs; e++)
    for (long i = 0; i < length; i++)
      response[i] += signal[onset[e] + i];
  for (long i = 0; i < length; i++)
    response[i] *= gain / epochs;
}
