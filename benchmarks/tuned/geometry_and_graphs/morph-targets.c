// Blends weighted morph targets into the vertices of a mesh.
void morph_targets(long vertices, long targets, float weight[restrict targets],
                   float base[restrict vertices][3], float offset[restrict targets][vertices][3],
                   float out[restrict vertices][3]) {
  for (long v = 0; v < vertices; v++)
    for (long c = 0; c < 3; c++)
      out[v][c] = base[v][c];
  for (long t = 0; t < targets; t++)
    for (long v = 0; v < vertices; v++)
      for (long c = 0; c < 3; c++)
        out[v][c] += weight[t] * offset[t][v][c];
}
