// A detector's anchor matching: the object that overlaps each anchor most, from interleaved boxes.
static float minf(float a, float b) { return a < b ? a : b; }
static float maxf(float a, float b) { return a > b ? a : b; }

void anchor_match(long anchors, long objects, float anchor[restrict anchors][4],
                  float object[restrict objects][4], float overlap[restrict anchors],
                  short match[restrict anchors]) {
  for (long a = 0; a < anchors; a++) {
    float ax = anchor[a][0], ay = anchor[a][1], aw = anchor[a][2], ah = anchor[a][3];
    float best = 0;
    int which = -1;
    for (long o = 0; o < objects; o++) {
      float bx = object[o][0], by = object[o][1], bw = object[o][2], bh = object[o][3];
      float wide = maxf(minf(ax + aw, bx + bw) - maxf(ax, bx), 0);
      float tall = maxf(minf(ay + ah, by + bh) - maxf(ay, by), 0);
      float common = wide * tall, ratio = common / (aw * ah + bw * bh - common);
      if (ratio > best) {
        best = ratio;
        which = o;
      }
    }
    overlap[a] = best;
    match[a] = best >= 0.5f ? which : -1;
  }
}
