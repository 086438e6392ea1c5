// Semi-Lagrangian advection of smoke in 3-D: each cell looks back along its interleaved velocity.
void smoke_advection(long depth, long height, long width, float dt,
                     float velocity[restrict depth][height][width][3],
                     float density[restrict depth][height][width],
                     float moved[restrict depth][height][width]) {
  for (long z = 1; z < depth - 1; z++)
    for (long y = 1; y < height - 1; y++)
      for (long x = 1; x < width - 1; x++) {
        float px = x - dt * velocity[z][y][x][0];
        float py = y - dt * velocity[z][y][x][1];
        float pz = z - dt * velocity[z][y][x][2];
        px = px < 0.5f ? 0.5f : px > width - 1.5f ? width - 1.5f : px;
        py = py < 0.5f ? 0.5f : py > height - 1.5f ? height - 1.5f : py;
        pz = pz < 0.5f ? 0.5f : pz > depth - 1.5f ? depth - 1.5f : pz;
        int i = (int)px, j = (int)py, k = (int)pz;
        float fx = px - i, fy = py - j, fz = pz - k;
        float d00 = (1.0f - fx) * density[k][j][i] + fx * density[k][j][i + 1];
        float d01 = (1.0f - fx) * density[k][j + 1][i] + fx * density[k][j + 1][i + 1];
        float d10 = (1.0f - fx) * density[k + 1][j][i] + fx * density[k + 1][j][i + 1];
        float d11 = (1.0f - fx) * density[k + 1][j + 1][i] + fx * density[k + 1][j + 1][i + 1];
        float front = (1.0f - fy) * d00 + fy * d01, back = (1.0f - fy) * d10 + fy * d11;
        moved[z][y][x] = (1.0f - fz) * front + fz * back;
      }
}
