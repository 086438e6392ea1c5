// Kernels whose cost is mostly library calls. Each reads `a` and `b`, and writes `out`.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define KERNEL(name, T) \
  kernel void name(global T *restrict out, global const T *a, global const T *b)
#define I get_global_id(0)

KERNEL(lennard_jones, float) {
  float s = a[I];
  out[I] = 4.0f * b[I] * (pow(s, 12.0f) - pow(s, 6.0f));
}

KERNEL(dispersion, double) {
  double r = a[I];
  out[I] = -b[I] * (pown(r, -6) + 0.3 * pown(r, -8));
}

KERNEL(fresnel, float4) {
  float4 base = a[I];
  out[I] = base + (1.0f - base) * pow(1.0f - b[I], (float4)5.0f);
}

KERNEL(specular, float) { out[I] = b[I] * pow(a[I], 16.0f); }

KERNEL(srgb_decode, float) {
  float v = a[I];
  out[I] = b[I] * pow(fabs(v * 0.9479f + 0.0521f), 2.4f);
}

KERNEL(rotate_plane, float2) {
  float2 p = a[I];
  float angle = b[I].x;
  out[I] = (float2)(p.x * cos(angle) - p.y * sin(angle), p.x * sin(angle) + p.y * cos(angle));
}

KERNEL(box_muller, double) {
  double radius = sqrt(-2.0 * log(a[I])), angle = 6.283185307179586 * b[I];
  out[2 * I] = radius * cos(angle);
  out[2 * I + 1] = radius * sin(angle);
}

KERNEL(gaussian, float) {
  out[I] = exp(-0.5f * pown(a[I] - b[I], 2)) * rsqrt(2.0f * acos(-1.0f));
}

KERNEL(gelu, float) {
  float v = a[I];
  out[I] = 0.5f * v * (1.0f + tanh(sqrt(2.0f / M_PI_F) * (v + 0.044715f * pow(v, 3.0f))));
}

KERNEL(sphere_radius, float) { out[I] = rootn(a[I] * 0.2387324f, 3) + rootn(b[I], -1); }

KERNEL(decibels, float) { out[I] = b[I] * pow(10.0f, a[I] * 0.05f); }

KERNEL(gamma_prior, float) {
  out[I] = powr(a[I], b[I]) * exp(-a[I]) * (tgamma(3.5f) * erf(0.75f));
}

KERNEL(blend, float4) {
  out[I] = fma(a[I], (float4)1.0f, b[I]) + mad(a[I], b[I], (float4)-0.0f) + fmax(a[I], 0.0f);
}

KERNEL(half_cubic, half) { out[I] = pown(a[I], 3) + b[I] * exp2((half)3.0f); }

KERNEL(fast_scale, float) { out[I] = half_divide(a[I], 3.0f) + b[I] * native_recip(7.0f); }

// LLVM's folds of these change some results; `amdgpu_calls.py` says which.
KERNEL(distance_weight, float) { out[I] = pow(a[I], 0.5f) + pow(b[I], -0.5f); }

KERNEL(minkowski, float) { out[I] = pow(fabs(a[I]), b[I]); }

KERNEL(compound, float) { out[I] = pown(a[I], (int)b[I]); }

KERNEL(integer_power, float) { out[I] = pow(a[I], (float)as_int(b[I])); }
