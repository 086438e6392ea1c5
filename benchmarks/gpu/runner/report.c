// Reads the rows of measure.cu from stdin, prints a table and writes JSON: `report FILE DEVICE`.
// The exit status is 1 if there is no row, or if the status of a row is not "ok".
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  char phase[16], label[128], group[16], status[32];
  double our_ms, port_ms, copy_ms;
} Row;

static void print_timing(const Row *row) {
  printf("| %s | %s | %.3f | %.3f | %.2f | ", row->label, row->group, row->our_ms, row->port_ms,
         row->port_ms / row->our_ms);
  if (row->copy_ms > 0) printf("%.0f%%", 100 * row->copy_ms / row->our_ms);
  printf(" | %s |\n", row->status);
}

int main(int argc, char **argv) {
  FILE *json = argc == 3 ? fopen(argv[1], "w") : NULL;
  if (!json) return fprintf(stderr, "usage: report WRITABLE_FILE DEVICE\n"), 2;
  int row_count = 0, failure_count = 0, mean_count = 0;
  double log_sum = 0;
  Row row, worst = {.our_ms = 1, .port_ms = INFINITY};
  char line[512];
  printf("%s\n\n| Kernel | Group | Ours (ms) | Port (ms) | Speed-up | Of copy bandwidth | Status |\n"
         "|---|---|---:|---:|---:|---:|---|\n", argv[2]);
  fprintf(json, "{\"device\": \"%s\", \"rows\": [", argv[2]);
  while (fgets(line, sizeof line, stdin)) {
    if (sscanf(line, "%15s %127s %15s %31s %lf %lf %lf", row.phase, row.label, row.group,
               row.status, &row.our_ms, &row.port_ms, &row.copy_ms) != 7)
      continue;
    int is_ok = strcmp(row.status, "ok") == 0;
    failure_count += !is_ok;
    fprintf(json, "%s\n{\"phase\": \"%s\", \"name\": \"%s\", \"group\": \"%s\", \"status\": \"%s\"",
            row_count++ ? "," : "", row.phase, row.label, row.group, row.status);
    if (row.our_ms > 0) {
      fprintf(json, ", \"our_ms\": %g, \"port_ms\": %g", row.our_ms, row.port_ms);
      if (row.copy_ms > 0) fprintf(json, ", \"copy_ms\": %g", row.copy_ms);
      print_timing(&row);
    } else if (!is_ok) {
      printf("| %s | %s | | | | | %s: %s |\n", row.label, row.group, row.phase, row.status);
    }
    fputc('}', json);
    if (is_ok && row.our_ms > 0 && !strcmp(row.group, "polybench") && !strchr(row.label, '@')) {
      mean_count++;
      log_sum += log(row.port_ms / row.our_ms);
      if (row.port_ms / row.our_ms < worst.port_ms / worst.our_ms) worst = row;
    }
  }
  printf("\n%d of %d checks failed.\n", failure_count, row_count);
  fprintf(json, "\n], \"failure_count\": %d", failure_count);
  if (mean_count) {
    double mean = exp(log_sum / mean_count), minimum = worst.port_ms / worst.our_ms;
    printf("Geometric mean of the %d PolyBench kernels with the same bits: %.2fx. Worst: %s, %.2fx.\n",
           mean_count, mean, worst.label, minimum);
    fprintf(json, ", \"mean_count\": %d, \"geometric_mean\": %g, \"worst\": %g", mean_count, mean,
            minimum);
  }
  fprintf(json, "}\n");
  return fclose(json) || failure_count || !row_count;
}
