// The Hough transform for lines: each edge pixel votes for one distance at each angle.
void hough(long height, long width, long angles, int threshold,
           unsigned char edge[restrict height][width], float cosine[restrict angles],
           float sine[restrict angles], short votes[restrict angles][2 * width + height]) {
  for (long y = 0; y < height; y++)
    for (long x = 0; x < width; x++)
      if (edge[y][x] > threshold)
        for (long a = 0; a < angles; a++) {
          int distance = (int)(x * cosine[a] + y * sine[a] + width + 0.5f);
          votes[a][distance] += 1;
        }
}
