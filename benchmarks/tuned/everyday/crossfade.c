// A linear crossfade between two interleaved stereo clips.
void crossfade(long frames, float outgoing[restrict frames][2], float incoming[restrict frames][2],
               float out[restrict frames][2]) {
  for (long i = 0; i < frames; i++) {
    float t = (float)i / frames;
    out[i][0] = (1 - t) * outgoing[i][0] + t * incoming[i][0];
    out[i][1] = (1 - t) * outgoing[i][1] + t * incoming[i][1];
  }
}
