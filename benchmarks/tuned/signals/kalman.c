// A Kalman filter of position and velocity for each track, from noisy readings of the position.
void kalman(long tracks, long readings, float dt, float drive, float noise[restrict tracks],
            float z[restrict tracks][readings], float state[restrict tracks][readings][2]) {
  for (long k = 0; k < tracks; k++) {
    float x = 0, v = 0, pxx = 1, pxv = 0, pvv = 1;
    for (long t = 0; t < readings; t++) {
      x += dt * v;
      pxx += dt * (2 * pxv + dt * pvv);
      pxv += dt * pvv;
      pvv += drive;
      float surprise = z[k][t] - x, spread = pxx + noise[k];
      float gx = pxx / spread, gv = pxv / spread;
      x += gx * surprise;
      v += gv * surprise;
      pvv -= gv * pxv;
      pxv *= 1 - gx;
      pxx *= 1 - gx;
      state[k][t][0] = x;
      state[k][t][1] = v;
    }
  }
}
