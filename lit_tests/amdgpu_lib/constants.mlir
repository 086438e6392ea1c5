// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @zeros_keep_their_sign(
// CHECK-NEXT:    %asin = arith.constant -0.000000e+00
// CHECK-NEXT:    %asinh = arith.constant -0.000000e+00
// CHECK-NEXT:    %asinpi = arith.constant -0.000000e+00
// CHECK-NEXT:    %atan = arith.constant -0.000000e+00
// CHECK-NEXT:    %atanh = arith.constant -0.000000e+00
// CHECK-NEXT:    %atanpi = arith.constant -0.000000e+00
// CHECK-NEXT:    %cbrt = arith.constant -0.000000e+00
// CHECK-NEXT:    %erf = arith.constant -0.000000e+00
// CHECK-NEXT:    %expm1 = arith.constant -0.000000e+00
// CHECK-NEXT:    %sin = arith.constant -0.000000e+00
// CHECK-NEXT:    %sinh = arith.constant -0.000000e+00
// CHECK-NEXT:    %sinpi = arith.constant -0.000000e+00
// CHECK-NEXT:    %tan = arith.constant -0.000000e+00
// CHECK-NEXT:    %tanh = arith.constant -0.000000e+00
// CHECK-NEXT:    %tanpi = arith.constant -0.000000e+00
// CHECK-NEXT:    %sqrt = arith.constant -0.000000e+00
// CHECK-NEXT:    func.return %asin, %asinh, %asinpi, %atan, %atanh, %atanpi, %cbrt, %erf, %expm1, %sin, %sinh, %sinpi, %tan, %tanh, %tanpi, %sqrt
func.func @zeros_keep_their_sign()
    -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %cm0 = arith.constant -0.0 : f32
  %asin = amdgpu_lib.asin %cm0 : f32
  %asinh = amdgpu_lib.asinh %cm0 : f32
  %asinpi = amdgpu_lib.asinpi %cm0 : f32
  %atan = amdgpu_lib.atan %cm0 : f32
  %atanh = amdgpu_lib.atanh %cm0 : f32
  %atanpi = amdgpu_lib.atanpi %cm0 : f32
  %cbrt = amdgpu_lib.cbrt %cm0 : f32
  %erf = amdgpu_lib.erf %cm0 : f32
  %expm1 = amdgpu_lib.expm1 %cm0 : f32
  %sin = amdgpu_lib.sin %cm0 : f32
  %sinh = amdgpu_lib.sinh %cm0 : f32
  %sinpi = amdgpu_lib.sinpi %cm0 : f32
  %tan = amdgpu_lib.tan %cm0 : f32
  %tanh = amdgpu_lib.tanh %cm0 : f32
  %tanpi = amdgpu_lib.tanpi %cm0 : f32
  %sqrt = amdgpu_lib.sqrt %cm0 : f32
  return %asin, %asinh, %asinpi, %atan, %atanh, %atanpi, %cbrt, %erf, %expm1, %sin, %sinh, %sinpi, %tan, %tanh, %tanpi, %sqrt : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @exact_at_zero(
// CHECK-NEXT:    %cos = arith.constant 1.000000e+00
// CHECK-NEXT:    %cosh = arith.constant 1.000000e+00
// CHECK-NEXT:    %cospi = arith.constant 1.000000e+00
// CHECK-NEXT:    %erfc = arith.constant 1.000000e+00
// CHECK-NEXT:    %exp = arith.constant 1.000000e+00
// CHECK-NEXT:    %exp2 = arith.constant 1.000000e+00
// CHECK-NEXT:    %exp10 = arith.constant 1.000000e+00
// CHECK-NEXT:    %acos = arith.constant 1.57079637
// CHECK-NEXT:    %acospi = arith.constant 5.000000e-01
// CHECK-NEXT:    %native_cos = arith.constant 1.000000e+00
// CHECK-NEXT:    %half_exp = arith.constant 1.000000e+00
// CHECK-NEXT:    func.return %cos, %cosh, %cospi, %erfc, %exp, %exp2, %exp10, %acos, %acospi, %native_cos, %half_exp
func.func @exact_at_zero() -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %cm0 = arith.constant -0.0 : f32
  %cos = amdgpu_lib.cos %cm0 : f32
  %cosh = amdgpu_lib.cosh %cm0 : f32
  %cospi = amdgpu_lib.cospi %cm0 : f32
  %erfc = amdgpu_lib.erfc %cm0 : f32
  %exp = amdgpu_lib.exp %cm0 : f32
  %exp2 = amdgpu_lib.exp2 %cm0 : f32
  %exp10 = amdgpu_lib.exp10 %cm0 : f32
  %acos = amdgpu_lib.acos %cm0 : f32
  %acospi = amdgpu_lib.acospi %cm0 : f32
  %native_cos = amdgpu_lib.native_cos %cm0 : f32
  %half_exp = amdgpu_lib.half_exp %cm0 : f32
  return %cos, %cosh, %cospi, %erfc, %exp, %exp2, %exp10, %acos, %acospi, %native_cos, %half_exp : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @exact_at_one(
// CHECK-NEXT:    %acos = arith.constant 0.000000e+00
// CHECK-NEXT:    %acosh = arith.constant 0.000000e+00
// CHECK-NEXT:    %acospi = arith.constant 0.000000e+00
// CHECK-NEXT:    %log = arith.constant 0.000000e+00
// CHECK-NEXT:    %log2 = arith.constant 0.000000e+00
// CHECK-NEXT:    %log10 = arith.constant 0.000000e+00
// CHECK-NEXT:    %sqrt = arith.constant 1.000000e+00
// CHECK-NEXT:    %rsqrt = arith.constant 1.000000e+00
// CHECK-NEXT:    %tgamma = arith.constant 1.000000e+00
// CHECK-NEXT:    %exp = arith.constant 2.71828175
// CHECK-NEXT:    %exp2 = arith.constant 2.000000e+00
// CHECK-NEXT:    %exp10 = arith.constant 1.000000e+01
// CHECK-NEXT:    func.return %acos, %acosh, %acospi, %log, %log2, %log10, %sqrt, %rsqrt, %tgamma, %exp, %exp2, %exp10
func.func @exact_at_one() -> (f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32) {
  %c1 = arith.constant 1.0 : f32
  %acos = amdgpu_lib.acos %c1 : f32
  %acosh = amdgpu_lib.acosh %c1 : f32
  %acospi = amdgpu_lib.acospi %c1 : f32
  %log = amdgpu_lib.log %c1 : f32
  %log2 = amdgpu_lib.log2 %c1 : f32
  %log10 = amdgpu_lib.log10 %c1 : f32
  %sqrt = amdgpu_lib.sqrt %c1 : f32
  %rsqrt = amdgpu_lib.rsqrt %c1 : f32
  %tgamma = amdgpu_lib.tgamma %c1 : f32
  %exp = amdgpu_lib.exp %c1 : f32
  %exp2 = amdgpu_lib.exp2 %c1 : f32
  %exp10 = amdgpu_lib.exp10 %c1 : f32
  return %acos, %acosh, %acospi, %log, %log2, %log10, %sqrt, %rsqrt, %tgamma, %exp, %exp2, %exp10 : f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @exact_at_minus_one(
// CHECK-NEXT:    %asin = arith.constant -1.57079637
// CHECK-NEXT:    %asinpi = arith.constant -5.000000e-01
// CHECK-NEXT:    %atan = arith.constant -0.785398185
// CHECK-NEXT:    %atanpi = arith.constant -2.500000e-01
// CHECK-NEXT:    %cbrt = arith.constant -1.000000e+00
// CHECK-NEXT:    %acos = arith.constant 3.14159274
// CHECK-NEXT:    %acospi = arith.constant 1.000000e+00
// CHECK-NEXT:    func.return %asin, %asinpi, %atan, %atanpi, %cbrt, %acos, %acospi
func.func @exact_at_minus_one() -> (f32, f32, f32, f32, f32, f32, f32) {
  %cm1 = arith.constant -1.0 : f32
  %asin = amdgpu_lib.asin %cm1 : f32
  %asinpi = amdgpu_lib.asinpi %cm1 : f32
  %atan = amdgpu_lib.atan %cm1 : f32
  %atanpi = amdgpu_lib.atanpi %cm1 : f32
  %cbrt = amdgpu_lib.cbrt %cm1 : f32
  %acos = amdgpu_lib.acos %cm1 : f32
  %acospi = amdgpu_lib.acospi %cm1 : f32
  return %asin, %asinpi, %atan, %atanpi, %cbrt, %acos, %acospi : f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @other_exact_values(
// CHECK-NEXT:    %log = arith.constant 1.000000e+00
// CHECK-NEXT:    %log2 = arith.constant 1.000000e+00
// CHECK-NEXT:    %log10 = arith.constant 1.000000e+00
// CHECK-NEXT:    %sqrt = arith.constant 1.41421354
// CHECK-NEXT:    %rsqrt = arith.constant 0.707106769
// CHECK-NEXT:    %gamma = arith.constant 6.000000e+00
// CHECK-NEXT:    %vanishes = arith.constant 0.000000e+00
// CHECK-NEXT:    func.return %log, %log2, %log10, %sqrt, %rsqrt, %gamma, %vanishes
func.func @other_exact_values() -> (f64, f32, f32, f32, f32, f32, f32) {
  %c2p718281828459045_f64 = arith.constant 2.718281828459045 : f64
  %c2 = arith.constant 2.0 : f32
  %c10 = arith.constant 10.0 : f32
  %c4 = arith.constant 4.0 : f32
  %minus_inf = arith.constant 0xFF800000 : f32
  %log = amdgpu_lib.log %c2p718281828459045_f64 : f64
  %log2 = amdgpu_lib.log2 %c2 : f32
  %log10 = amdgpu_lib.log10 %c10 : f32
  %sqrt = amdgpu_lib.sqrt %c2 : f32
  %rsqrt = amdgpu_lib.rsqrt %c2 : f32
  %gamma = amdgpu_lib.tgamma %c4 : f32
  %vanishes = amdgpu_lib.exp %minus_inf : f32
  return %log, %log2, %log10, %sqrt, %rsqrt, %gamma, %vanishes : f64, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @rounds_the_true_value_once(
// CHECK-NEXT:    %atanh = arith.constant 0.549306154
// CHECK-NEXT:    %root = arith.constant -2.000000e+00
// CHECK-NEXT:    %cube = arith.constant 1.000000e+100
// CHECK-NEXT:    %cube_root = arith.constant 1.000000e+100
// CHECK-NEXT:    %acosh = arith.constant 461.21016577936911
// CHECK-NEXT:    %fused = arith.constant -8.6736173798840355e-19
// CHECK-NEXT:    %expm1 = arith.constant 1.000000e-20
// CHECK-NEXT:    %asinh = arith.constant -21.4164124
// CHECK-NEXT:    %small = arith.constant 1.000000e-20
// CHECK-NEXT:    %log10 = arith.constant 3.000000e+00
// CHECK-NEXT:    %log2 = arith.constant 2.900000e+01
// CHECK-NEXT:    %recip = arith.constant 2.500000e-01
// CHECK-NEXT:    %quotient = arith.constant 1.250000e-01
// CHECK-NEXT:    %sine = arith.constant 0.47942555
// CHECK-NEXT:    %cosine = arith.constant 0.87758255
// CHECK-NEXT:    func.return %atanh, %root, %cube, %cube_root, %acosh, %fused, %expm1, %asinh, %small, %log10, %log2, %recip, %quotient, %sine, %cosine
func.func @rounds_the_true_value_once()
    -> (f32, f32, f64, f64, f64, f64, f32, f32, f32, f64, f64, f32, f32, f32, f32) {
  %c0p5 = arith.constant 0.5 : f32
  %cm8 = arith.constant -8.0 : f32
  %c3_i32 = arith.constant 3 : i32
  %c1e300_f64 = arith.constant 1.0e300 : f64
  %c1e200_f64 = arith.constant 1.0e200 : f64
  %c1000000009313226_f64 = arith.constant 1.0000000009313226 : f64
  %c0p9999999990686774_f64 = arith.constant 0.9999999990686774 : f64
  %cm1_f64 = arith.constant -1.0 : f64
  %c1em20 = arith.constant 1.0e-20 : f32
  %cm1e9 = arith.constant -1.0e9 : f32
  %c1000_f64 = arith.constant 1000.0 : f64
  %c536870912_f64 = arith.constant 536870912.0 : f64
  %c4 = arith.constant 4.0 : f32
  %c1 = arith.constant 1.0 : f32
  %c8 = arith.constant 8.0 : f32
  %atanh = amdgpu_lib.atanh %c0p5 : f32
  %root = amdgpu_lib.rootn %cm8, %c3_i32 : f32, i32
  %cube = amdgpu_lib.cbrt %c1e300_f64 : f64
  %cube_root = amdgpu_lib.rootn %c1e300_f64, %c3_i32 : f64, i32
  %acosh = amdgpu_lib.acosh %c1e200_f64 : f64
  %fused = amdgpu_lib.fma %c1000000009313226_f64, %c0p9999999990686774_f64, %cm1_f64 : f64
  %expm1 = amdgpu_lib.expm1 %c1em20 : f32
  %asinh = amdgpu_lib.asinh %cm1e9 : f32
  %small = amdgpu_lib.asinh %c1em20 : f32
  %log10 = amdgpu_lib.log10 %c1000_f64 : f64
  %log2 = math.log2 %c536870912_f64 : f64
  %recip = amdgpu_lib.half_recip %c4 : f32
  %quotient = amdgpu_lib.native_divide %c1, %c8 : f32
  %sine, %cosine = amdgpu_lib.sincos %c0p5 : f32
  return %atanh, %root, %cube, %cube_root, %acosh, %fused, %expm1, %asinh, %small, %log10, %log2, %recip, %quotient, %sine, %cosine : f32, f32, f64, f64, f64, f64, f32, f32, f32, f64, f64, f32, f32, f32, f32
}

// CHECK-LABEL: @follows_the_edge_rules(
// CHECK-NEXT:    %sinpi = arith.constant 0.000000e+00
// CHECK-NEXT:    %far = arith.constant 1.000000e+00
// CHECK-NEXT:    %cospi = arith.constant 0.000000e+00
// CHECK-NEXT:    %pole = arith.constant 0x7f800000
// CHECK-NEXT:    %negative = arith.constant 0x7fc00000
// CHECK-NEXT:    %zeros = arith.constant 0x7fc00000
// CHECK-NEXT:    %no_root = arith.constant 0x7fc00000
// CHECK-NEXT:    func.return %sinpi, %far, %cospi, %pole, %negative, %zeros, %no_root
func.func @follows_the_edge_rules() -> (f32, f32, f32, f32, f32, f32, f32) {
  %c1 = arith.constant 1.0 : f32
  %c1152921504606846976 = arith.constant 1152921504606846976.0 : f32
  %c0p5 = arith.constant 0.5 : f32
  %cm2 = arith.constant -2.0 : f32
  %c2 = arith.constant 2.0 : f32
  %c0 = arith.constant 0.0 : f32
  %c0_i32 = arith.constant 0 : i32
  %sinpi = amdgpu_lib.sinpi %c1 : f32
  %far = amdgpu_lib.cospi %c1152921504606846976 : f32
  %cospi = amdgpu_lib.cospi %c0p5 : f32
  %pole = amdgpu_lib.tanpi %c0p5 : f32
  %negative = amdgpu_lib.powr %cm2, %c2 : f32
  %zeros = amdgpu_lib.powr %c0, %c0 : f32
  %no_root = amdgpu_lib.rootn %c2, %c0_i32 : f32, i32
  return %sinpi, %far, %cospi, %pole, %negative, %zeros, %no_root : f32, f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @folds_a_vector_only_if_every_lane_is_known(
// CHECK-NEXT:    %poison = llvm.mlir.poison
// CHECK-NEXT:    %one = arith.constant 1.000000e+00
// CHECK-NEXT:    %lane = arith.constant 0
// CHECK-NEXT:    %partly = llvm.insertelement %one, %poison[%lane
// CHECK-NEXT:    %sin = arith.constant dense<[4.794920e-01, 8.413090e-01]>
// CHECK-NEXT:    %zeros = arith.constant dense<1.000000e+00>
// CHECK-NEXT:    %unknown = amdgpu_lib.exp %partly
// CHECK-NEXT:    func.return %sin, %zeros, %unknown
func.func @folds_a_vector_only_if_every_lane_is_known()
    -> (vector<2xf16>, vector<2xf32>, vector<2xf32>) {
  %c0_2xf32 = arith.constant dense<0.0> : vector<2xf32>
  %halves = arith.constant dense<[0.5, 1.0]> : vector<2xf16>
  %poison = llvm.mlir.poison : vector<2xf32>
  %one = arith.constant 1.0 : f32
  %lane = arith.constant 0 : i32
  %partly = llvm.insertelement %one, %poison[%lane : i32] : vector<2xf32>
  %sin = amdgpu_lib.sin %halves : vector<2xf16>
  %zeros = amdgpu_lib.cos %c0_2xf32 : vector<2xf32>
  %unknown = amdgpu_lib.exp %partly : vector<2xf32>
  return %sin, %zeros, %unknown : vector<2xf16>, vector<2xf32>, vector<2xf32>
}
