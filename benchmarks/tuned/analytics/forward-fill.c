// Replaces each missing value of a table with the value in the row above.
#include <stdint.h>

void forward_fill(long rows, long columns, uint8_t valid[restrict rows][columns],
                  double x[restrict rows][columns]) {
  for (long i = 1; i < rows; i++)
    for (long j = 0; j < columns; j++)
      if (!valid[i][j])
        x[i][j] = x[i - 1][j];
}
