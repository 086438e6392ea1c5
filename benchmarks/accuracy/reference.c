/* Measures errors in ULP against the C library, evaluated in the wider type REAL. */
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <tgmath.h>

typedef REAL real;
typedef real (*function)(real, real);
_Static_assert(LDBL_MANT_DIG >= 64, "the reference for f64 needs a wider long double");

#define PI ((real)3.14159265358979323846264338327950288L)
#define DEFINE(name, value) real reference_##name(real x, real y) { return value; }
#define UNARY(name) DEFINE(name, name(x))

static real reduce_modulo_two(real x) { return x - 2 * rint(x / 2); }

static real compute_sinpi(real x) {
  real reduced = reduce_modulo_two(x), magnitude = fabs(reduced);
  if (magnitude > 0.5) magnitude = 1 - magnitude;
  return copysign(sin(PI * magnitude), magnitude == 0 ? x : reduced);
}

static real compute_cospi(real x) { return sin(PI * (0.5 - fabs(reduce_modulo_two(x)))); }

static real compute_powr(real x, real y) {
  bool is_undefined = x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) ||
                      (x == 1 && isinf(y));
  return is_undefined ? NAN : pow(fabs(x), y);
}

static real compute_rootn(real x, real n) {
  bool is_odd = fmod(n, 2) != 0;
  if (n == 0 || (x < 0 && !is_odd)) return NAN;
  return copysign(pow(fabs(x), 1 / n), is_odd ? x : 1);
}

UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt)
UNARY(cos) UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1)
UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(sin) UNARY(sinh) UNARY(tan)
UNARY(tanh) UNARY(tgamma)
DEFINE(acospi, acos(x) / PI)
DEFINE(asinpi, asin(x) / PI)
DEFINE(atan2, atan2(x, y))
DEFINE(atan2pi, atan2(x, y) / PI)
DEFINE(atanpi, atan(x) / PI)
DEFINE(cospi, compute_cospi(x))
DEFINE(exp10, pow(10, x))
DEFINE(hypot, hypot(x, y))
DEFINE(pow, pow(x, y))
DEFINE(pown, pow(x, y))
DEFINE(powr, compute_powr(x, y))
DEFINE(rootn, compute_rootn(x, y))
DEFINE(rsqrt, 1 / sqrt(x))
DEFINE(sinpi, compute_sinpi(x))
DEFINE(tanpi, compute_sinpi(x) / compute_cospi(x))

/* A wrong NaN, sign or exact zero is an infinite error. An infinite result stands for every
   number from 2^(max_exponent + 1) up. */
static double compute_error(real result, real exact, int precision, int max_exponent) {
  if (isnan(result) || isnan(exact)) return isnan(result) && isnan(exact) ? 0 : INFINITY;
  if (result == exact || exact == 0 || !signbit(result) != !signbit(exact))
    return result == exact && !signbit(result) == !signbit(exact) ? 0 : INFINITY;
  int exponent = ilogb(exact);
  if (exponent > max_exponent) exponent = max_exponent;
  if (exponent < 1 - max_exponent) exponent = 1 - max_exponent;
  real distance = isinf(result) ? fdim(ldexp((real)1, max_exponent + 1), fabs(exact))
                                : fabs(result - exact);
  return ldexp(distance, precision - 1 - exponent);
}

void compute_errors(function reference, const double *x, const double *y, const double *results,
                    int precision, int max_exponent, long count, double *errors) {
  for (long i = 0; i < count; i++)
    errors[i] = compute_error(results[i], reference(x[i], y[i]), precision, max_exponent);
}

/* The rest sweeps over blocks of consecutive f32 values. A library call for each would take most
   of the time, so a block's values are estimated to TOLERANCE ULP from a few calls. The estimates
   only select the inputs that may raise the maximum, and the library then judges those. */

#define BLOCK_SIZE 1024
#define TOLERANCE 0x1p-10
#define OVERFLOW 0x1p130
#define UNDERFLOW 0x1p-170

void fill_blocks(uint32_t *bits, uint32_t first_block, uint32_t stride, long block_count) {
  for (long block = 0; block < block_count; block++)
    for (uint32_t i = 0; i < BLOCK_SIZE; i++)
      *bits++ = (first_block + block * stride) * BLOCK_SIZE + i;
}

/* Saturates, so that a function is constant where f32 overflows or underflows. */
static double evaluate_saturated(function reference, float x) {
  double value = reference(x, 0), magnitude = fabs(value);
  if (isnan(value)) return NAN;
  return copysign(magnitude > OVERFLOW ? OVERFLOW : magnitude < UNDERFLOW ? UNDERFLOW : magnitude,
                  value);
}

/* Interpolates a cubic through four inputs, and returns whether it fits at three others. */
static bool interpolate_block(function reference, const float *x, double *estimates) {
  static const int nodes[] = {0, 257, 766, BLOCK_SIZE - 1, 101, 510, 923};
  double values[7], c[4];
  bool is_constant = true;
  for (int k = 0; k < 7; k++) {
    values[k] = evaluate_saturated(reference, x[nodes[k]]);
    is_constant &= !memcmp(values, values + k, sizeof *values);
  }
  if (is_constant) {
    for (int i = 0; i < BLOCK_SIZE; i++) estimates[i] = values[0];
    return true;
  }
  memcpy(c, values, sizeof c);
  for (int order = 1; order < 4; order++)
    for (int k = 3; k >= order; k--) c[k] = (c[k] - c[k - 1]) / (nodes[k] - nodes[k - order]);
  for (int i = 0; i < BLOCK_SIZE; i++) {
    double t = i;
    estimates[i] = c[0] + t * (c[1] + (t - nodes[1]) * (c[2] + (t - nodes[2]) * c[3]));
  }
  double limit = TOLERANCE * 0x1p-24 * fmin(fabs(values[0]), fabs(values[3]));
  bool fits = values[0] * values[3] > 0;
  for (int k = 4; k < 7; k++) fits &= fabs(estimates[nodes[k]] - values[k]) <= limit;
  return fits;
}

/* Applies the addition theorems to the first angle and the offsets from it, which all blocks of
   a binade share. Near a zero or a pole the sums cancel, so the library is called. */
static void rotate_block(function reference, const float *x, double *estimates) {
  static double step, offset_sines[BLOCK_SIZE], offset_cosines[BLOCK_SIZE];
  if (step != x[1] - x[0]) {
    step = x[1] - x[0];
    for (int i = 0; i < BLOCK_SIZE; i++)
      offset_sines[i] = sin(i * step), offset_cosines[i] = cos(i * step);
  }
  double first_sine = sin((double)x[0]), first_cosine = cos((double)x[0]);
  double sines[BLOCK_SIZE], cosines[BLOCK_SIZE];
  long cancellation_count = 0;
  for (int i = 0; i < BLOCK_SIZE; i++) {
    sines[i] = first_sine * offset_cosines[i] + first_cosine * offset_sines[i];
    cosines[i] = first_cosine * offset_cosines[i] - first_sine * offset_sines[i];
    cancellation_count += fabs(sines[i] * cosines[i]) < 0x1p-17;
  }
  if (reference == reference_tan)
    for (int i = 0; i < BLOCK_SIZE; i++) estimates[i] = sines[i] / cosines[i];
  else
    memcpy(estimates, reference == reference_sin ? sines : cosines, sizeof sines);
  for (int i = 0; cancellation_count && i < BLOCK_SIZE; i++)
    if (fabs(sines[i] * cosines[i]) < 0x1p-17) estimates[i] = reference(x[i], 0);
}

static void estimate_block(function reference, const float *x, double *estimates) {
  bool is_periodic =
      reference == reference_sin || reference == reference_cos || reference == reference_tan;
  if (is_periodic && fabs(x[0]) >= 1 && isfinite(x[0]))
    rotate_block(reference, x, estimates);
  else if (!interpolate_block(reference, x, estimates))
    for (int i = 0; i < BLOCK_SIZE; i++) estimates[i] = evaluate_saturated(reference, x[i]);
}

typedef union { double value; int64_t bits; } binary64;

static inline long may_exceed(double result, double estimate, double max_error) {
  binary64 actual = {result}, expected = {estimate};
  double binade = ((binary64){.bits = expected.bits & INT64_C(0x7ff) << 52}).value;
  double limit = (max_error + TOLERANCE) * 0x1p-23 * (binade > FLT_MIN ? binade : FLT_MIN);
  long is_near = (fabs(result - estimate) <= limit) |
                 ((fabs(result) == INFINITY) & (fabs(estimate) >= 0x1p128));
  long are_nans = (result != result) & (estimate != estimate);
  return !((is_near & ((actual.bits ^ expected.bits) >= 0)) | are_nans);
}

/* Updates worst[0], the maximum error so far, and worst[1], its input. */
void check_blocks(function reference, const float *x, const float *results, long block_count,
                  double *worst) {
  for (; block_count--; x += BLOCK_SIZE, results += BLOCK_SIZE) {
    double estimates[BLOCK_SIZE], max_error = worst[0];
    estimate_block(reference, x, estimates);
    long candidate_count = 0;
    for (int i = 0; i < BLOCK_SIZE; i++)
      candidate_count += may_exceed(results[i], estimates[i], max_error);
    for (int i = 0; candidate_count && worst[0] < INFINITY && i < BLOCK_SIZE; i++) {
      if (!may_exceed(results[i], estimates[i], worst[0])) continue;
      double error = compute_error(results[i], reference(x[i], 0), FLT_MANT_DIG, FLT_MAX_EXP - 1);
      if (error > worst[0]) worst[0] = error, worst[1] = x[i];
    }
  }
}
