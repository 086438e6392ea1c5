// The unit normal of each triangle of an indexed mesh.
#include <math.h>

void face_normals(long faces, long vertices, int face[restrict faces][3],
                  float p[restrict vertices][3], float normal[restrict faces][3]) {
  for (long f = 0; f < faces; f++) {
    int a = face[f][0], b = face[f][1], c = face[f][2];
    float ux = p[b][0] - p[a][0], uy = p[b][1] - p[a][1], uz = p[b][2] - p[a][2];
    float vx = p[c][0] - p[a][0], vy = p[c][1] - p[a][1], vz = p[c][2] - p[a][2];
    float nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    float length = sqrtf(nx * nx + ny * ny + nz * nz) + 1e-12f;
    normal[f][0] = nx / length;
    normal[f][1] = ny / length;
    normal[f][2] = nz / length;
  }
}
