// Deriche's recursive smoothing filter: both ways along the rows, then along the columns.
#include <math.h>

void deriche(long w, long h, float alpha, float in[restrict w][h], float out[restrict w][h],
             float y1[restrict w][h], float y2[restrict w][h]) {
  float decay = expf(-alpha);
  float k = (1.0f - decay) * (1.0f - decay) / (1.0f + 2.0f * alpha * decay - expf(2.0f * alpha));
  float a2 = k * decay * (alpha - 1.0f);
  float a3 = k * decay * (alpha + 1.0f);
  float a4 = -k * expf(-2.0f * alpha);
  float b1 = powf(2.0f, -alpha);
  float b2 = -expf(-2.0f * alpha);
  for (long i = 0; i < w; i++) {
    float ym1 = 0.0f, ym2 = 0.0f, im1 = 0.0f;
    for (long j = 0; j < h; j++) {
      y1[i][j] = k * in[i][j] + a2 * im1 + b1 * ym1 + b2 * ym2;
      im1 = in[i][j];
      ym2 = ym1;
      ym1 = y1[i][j];
    }
  }
  for (long i = 0; i < w; i++) {
    float yp1 = 0.0f, yp2 = 0.0f, ip1 = 0.0f, ip2 = 0.0f;
    for (long j = h - 1; j >= 0; j--) {
      y2[i][j] = a3 * ip1 + a4 * ip2 + b1 * yp1 + b2 * yp2;
      ip2 = ip1;
      ip1 = in[i][j];
      yp2 = yp1;
      yp1 = y2[i][j];
    }
  }
  for (long i = 0; i < w; i++)
    for (long j = 0; j < h; j++)
      out[i][j] = y1[i][j] + y2[i][j];
  for (long j = 0; j < h; j++) {
    float tm1 = 0.0f, um1 = 0.0f, um2 = 0.0f;
    for (long i = 0; i < w; i++) {
      y1[i][j] = k * out[i][j] + a2 * tm1 + b1 * um1 + b2 * um2;
      tm1 = out[i][j];
      um2 = um1;
      um1 = y1[i][j];
    }
  }
  for (long j = 0; j < h; j++) {
    float tp1 = 0.0f, tp2 = 0.0f, up1 = 0.0f, up2 = 0.0f;
    for (long i = w - 1; i >= 0; i--) {
      y2[i][j] = a3 * tp1 + a4 * tp2 + b1 * up1 + b2 * up2;
      tp2 = tp1;
      tp1 = out[i][j];
      up2 = up1;
      up1 = y2[i][j];
    }
  }
  for (long i = 0; i < w; i++)
    for (long j = 0; j < h; j++)
      out[i][j] = y1[i][j] + y2[i][j];
}
