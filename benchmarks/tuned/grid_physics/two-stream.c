// Sunlight through layers of cloud by the adding method: albedos upwards, then fluxes downwards.
void two_stream(long columns, long bands, long layers,
                double reflectance[restrict columns][layers][bands],
                double transmittance[restrict columns][layers][bands],
                double ground[restrict columns][bands], double sunlight[restrict bands],
                double albedo[restrict layers + 1], double up[restrict columns][layers + 1],
                double down[restrict columns][layers + 1]) {
  for (long c = 0; c < columns; c++)
    for (long b = 0; b < bands; b++) {
      albedo[layers] = ground[c][b];
      for (long k = layers - 1; k >= 0; k--) {
        double r = reflectance[c][k][b], t = transmittance[c][k][b];
        albedo[k] = r + t * t * albedo[k + 1] / (1.0 - r * albedo[k + 1]);
      }
      double flux = sunlight[b];
      down[c][0] += flux;
      up[c][0] += flux * albedo[0];
      for (long k = 0; k < layers; k++) {
        flux *= transmittance[c][k][b] / (1.0 - reflectance[c][k][b] * albedo[k + 1]);
        down[c][k + 1] += flux;
        up[c][k + 1] += flux * albedo[k + 1];
      }
    }
}
