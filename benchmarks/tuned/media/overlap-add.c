// Windows the frames of an inverse STFT and adds them into the output with 75% overlap.
void overlap_add(long frames, long hop, float window[restrict 4 * hop],
                 float frame[restrict frames][4 * hop], float out[restrict (frames + 3) * hop]) {
  for (long f = 0; f < frames; f++)
    for (long i = 0; i < 4 * hop; i++)
      out[f * hop + i] += window[i] * frame[f][i];
}
