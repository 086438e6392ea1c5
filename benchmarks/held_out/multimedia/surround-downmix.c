// Mixes interleaved 5.1 audio down to stereo, without the LFE channel.
void surround_downmix(long frames, float centre_gain, float surround_gain,
                      float in[restrict frames][6], float out[restrict frames][2]) {
  for (long i = 0; i < frames; i++) {
    float centre = centre_gain * in[i][2];
    out[i][0] = in[i][0] + centre + surround_gain * in[i][4];
    out[i][1] = in[i][1] + centre + surround_gain * in[i][5];
  }
}
