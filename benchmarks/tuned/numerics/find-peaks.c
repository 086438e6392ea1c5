// The positions of the local maxima of a signal that exceed a threshold.
void find_peaks(long n, float threshold, float x[restrict n], int position[restrict n / 2],
                int result[restrict 1]) {
  int count = 0;
  for (long i = 1; i < n - 1; i++)
    if (x[i] > threshold && x[i] > x[i - 1] && x[i] >= x[i + 1])
      position[count++] = i;
  result[0] = count;
}
