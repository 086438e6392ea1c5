// A detector's RoI Align, channels first: 7x7 bins per box, each the mean of four bilinear samples.
void roi_align(long boxes, long channels, long height, long width,
               float feature[restrict channels][height][width], float box[restrict boxes][4],
               float pooled[restrict boxes][channels][7][7]) {
  for (long r = 0; r < boxes; r++) {
    // A box is its left, top, width and height, as fractions of the map.
    float left = box[r][0] * (width - 1), top = box[r][1] * (height - 1);
    float bin_w = box[r][2] * (width - 1) / 7.0f, bin_h = box[r][3] * (height - 1) / 7.0f;
    for (long c = 0; c < channels; c++)
      for (long py = 0; py < 7; py++)
        for (long px = 0; px < 7; px++) {
          float sum = 0.0f;
          for (long sy = 0; sy < 2; sy++)
            for (long sx = 0; sx < 2; sx++) {
              float y = top + (py + (sy + 0.5f) * 0.5f) * bin_h;
              float x = left + (px + (sx + 0.5f) * 0.5f) * bin_w;
              int iy = (int)y, ix = (int)x;
              float fy = y - iy, fx = x - ix;
              float upper = (1.0f - fx) * feature[c][iy][ix] + fx * feature[c][iy][ix + 1];
              float lower = (1.0f - fx) * feature[c][iy + 1][ix] + fx * feature[c][iy + 1][ix + 1];
              sum += (1.0f - fy) * upper + fy * lower;
            }
          pooled[r][c][py][px] = 0.25f * sum;
        }
  }
}
