// The net present value of each project's cash flows at its own discount rate.
void present_value(long projects, long periods, double rate[restrict projects],
                   double cash[restrict projects][periods], double npv[restrict projects]) {
  for (long p = 0; p < projects; p++) {
    double discount = 1, value = 0;
    for (long t = 0; t < periods; t++) {
      value += cash[p][t] * discount;
      discount /= 1 + rate[p];
    }
    npv[p] = value;
  }
}
