// Collects the numbers of the rows whose price is in a range and whose quantity is below a limit.
void filter_rows(long rows, float low, float high, int limit, float price[restrict rows],
                 int quantity[restrict rows], int selection[restrict rows],
                 int result[restrict 1]) {
  long count = 0;
  for (long i = 0; i < rows; i++)
    if (price[i] >= low && price[i] <= high && quantity[i] < limit)
      selection[count++] = i;
  result[0] = count;
}
