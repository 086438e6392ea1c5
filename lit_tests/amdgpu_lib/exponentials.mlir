// RUN: vd-opt -p 'amdgpu-lib-simplify{prelink=true}' %s | filecheck %s

// CHECK-LABEL: @powr_needs_afn_nnan_and_ninf(
// CHECK-NEXT:    %[[A:.*]] = amdgpu_lib.log2 %x fastmath<afn>
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %[[A]], %y fastmath<afn>
// CHECK-NEXT:    %a = amdgpu_lib.exp2 %[[B]] fastmath<afn>
// CHECK-NEXT:    %b = amdgpu_lib.powr %x, %y fastmath<nnan,afn>
// CHECK-NEXT:    func.return %a, %b
func.func @powr_needs_afn_nnan_and_ninf(%x: f32, %y: f32) -> (f32, f32) {
  %a = amdgpu_lib.powr %x, %y fastmath<afn, nnan, ninf> : f32
  %b = amdgpu_lib.powr %x, %y fastmath<afn, nnan> : f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @a_constant_base_must_be_positive(
// CHECK-NEXT:    %cm8 = arith.constant -8.000000e+00
// CHECK-NEXT:    %[[A:.*]] = arith.constant 3.000000e+00
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %y, %[[A]] fastmath<afn>
// CHECK-NEXT:    %a = amdgpu_lib.exp2 %[[B]] fastmath<afn>
// CHECK-NEXT:    %b = amdgpu_lib.pow %cm8, %y fastmath<nnan,ninf,afn>
// CHECK-NEXT:    func.return %a, %b
func.func @a_constant_base_must_be_positive(%y: f64) -> (f64, f64) {
  %c8 = arith.constant 8.0 : f64
  %cm8 = arith.constant -8.0 : f64
  %a = amdgpu_lib.pow %c8, %y fastmath<afn, nnan, ninf> : f64
  %b = amdgpu_lib.pow %cm8, %y fastmath<afn, nnan, ninf> : f64
  return %a, %b : f64, f64
}

// CHECK-LABEL: @general_pow_takes_the_sign_for_an_odd_exponent(
// CHECK:         amdgpu_lib.log2
// CHECK:         arith.cmpf oeq, %y,
// CHECK:         %[[MAGNITUDE:.*]] = amdgpu_lib.exp2
// CHECK:         math.trunc
// CHECK:         %[[ODD:.*]] = arith.cmpf oeq,
// CHECK-NEXT:    %[[SIGNED:.*]] = math.copysign %[[MAGNITUDE]], %x
// CHECK-NEXT:    %a = arith.select %[[ODD]], %[[SIGNED]], %[[MAGNITUDE]]
// CHECK-NEXT:    %may_be_nan = amdgpu_lib.pow %x, %y fastmath<ninf,afn>
func.func @general_pow_takes_the_sign_for_an_odd_exponent(%x: f32, %y: f32) -> (f32, f32) {
  %a = amdgpu_lib.pow %x, %y fastmath<afn, nnan, ninf> : f32
  %may_be_nan = amdgpu_lib.pow %x, %y fastmath<afn, ninf> : f32
  return %a, %may_be_nan : f32, f32
}

// CHECK-LABEL: @f64_pow_needs_an_integral_exponent(
// CHECK:         %general = amdgpu_lib.pow %x, %y
// CHECK:         amdgpu_lib.log2
// CHECK:         amdgpu_lib.exp2
// CHECK:         %[[ODD:.*]] = arith.cmpf one,
// CHECK:         %integral = arith.select %[[ODD]],
func.func @f64_pow_needs_an_integral_exponent(%x: f64, %y: f64, %n: i64) -> (f64, f64) {
  %exponent = arith.sitofp %n : i64 to f64
  %general = amdgpu_lib.pow %x, %y fastmath<afn, nnan, ninf> : f64
  %integral = amdgpu_lib.pow %x, %exponent fastmath<afn, nnan, ninf> : f64
  return %general, %integral : f64, f64
}

// CHECK-LABEL: @f16_is_computed_in_f32(
// CHECK-NEXT:    %[[X:.*]] = arith.extf %x
// CHECK-NEXT:    %[[A:.*]] = amdgpu_lib.log2 %[[X]] fastmath<afn> : f32
// CHECK-NEXT:    %[[Y:.*]] = arith.extf %y
// CHECK-NEXT:    %[[B:.*]] = arith.mulf %[[A]], %[[Y]]
// CHECK-NEXT:    %[[C:.*]] = amdgpu_lib.exp2 %[[B]] fastmath<afn> : f32
// CHECK-NEXT:    %a = arith.truncf %[[C]]
func.func @f16_is_computed_in_f32(%x: f16, %y: f16) -> f16 {
  %a = amdgpu_lib.powr %x, %y fastmath<afn, nnan, ninf> : f16
  return %a : f16
}

// CHECK-LABEL: @pown_restores_the_sign_and_survives_zero_to_the_zero(
// CHECK-NEXT:    %[[A:.*]] = arith.sitofp %n
// CHECK-NEXT:    %[[B:.*]] = math.absf %x fastmath<afn>
// CHECK-NEXT:    %[[C:.*]] = amdgpu_lib.log2 %[[B]] fastmath<afn>
// CHECK-NEXT:    %[[D:.*]] = arith.constant -3.40282347e+38
// CHECK-NEXT:    %[[E:.*]] = arith.maxnumf %[[C]], %[[D]] fastmath<afn>
// CHECK-NEXT:    %[[F:.*]] = arith.mulf %[[E]], %[[A]] fastmath<afn>
// CHECK-NEXT:    %[[G:.*]] = amdgpu_lib.exp2 %[[F]] fastmath<afn>
// CHECK-NEXT:    %[[H:.*]] = arith.bitcast %x
// CHECK-NEXT:    %[[I:.*]] = arith.constant 31
// CHECK-NEXT:    %[[J:.*]] = arith.shli %n, %[[I]]
// CHECK-NEXT:    %[[K:.*]] = arith.andi %[[H]], %[[J]]
// CHECK-NEXT:    %[[L:.*]] = arith.bitcast %[[G]]
// CHECK-NEXT:    %[[M:.*]] = arith.ori %[[L]], %[[K]]
// CHECK-NEXT:    %a = arith.bitcast %[[M]]
// CHECK-NEXT:    func.return %a
func.func @pown_restores_the_sign_and_survives_zero_to_the_zero(%x: f32, %n: i32) -> f32 {
  %a = amdgpu_lib.pown %x, %n fastmath<afn, nnan, ninf> : f32, i32
  return %a : f32
}

// CHECK-LABEL: @whole_exponents_know_their_parity(
// CHECK-NEXT:    %[[A:.*]] = arith.constant 1.010000e+02
// CHECK-NEXT:    %[[B:.*]] = math.absf %x fastmath<afn>
// CHECK-NEXT:    %[[C:.*]] = amdgpu_lib.log2 %[[B]] fastmath<afn>
// CHECK-NEXT:    %[[D:.*]] = arith.mulf %[[C]], %[[A]] fastmath<afn>
// CHECK-NEXT:    %[[E:.*]] = amdgpu_lib.exp2 %[[D]] fastmath<afn>
// CHECK-NEXT:    %[[F:.*]] = arith.bitcast %x
// CHECK-NEXT:    %[[G:.*]] = arith.constant -2147483648
// CHECK-NEXT:    %[[H:.*]] = arith.andi %[[F]], %[[G]]
// CHECK-NEXT:    %[[I:.*]] = arith.bitcast %[[E]]
// CHECK-NEXT:    %[[J:.*]] = arith.ori %[[I]], %[[H]]
// CHECK-NEXT:    %odd = arith.bitcast %[[J]]
// CHECK-NEXT:    %[[K:.*]] = arith.constant 4.2949673e+09
// CHECK-NEXT:    %[[L:.*]] = math.absf %x fastmath<afn>
// CHECK-NEXT:    %[[M:.*]] = amdgpu_lib.log2 %[[L]] fastmath<afn>
// CHECK-NEXT:    %[[N:.*]] = arith.mulf %[[M]], %[[K]] fastmath<afn>
// CHECK-NEXT:    %even = amdgpu_lib.exp2 %[[N]] fastmath<afn>
// CHECK-NEXT:    func.return %odd, %even
func.func @whole_exponents_know_their_parity(%x: f32) -> (f32, f32) {
  %c101 = arith.constant 101.0 : f32
  %c4294967296 = arith.constant 4294967296.0 : f32
  %odd = amdgpu_lib.pow %x, %c101 fastmath<afn, nnan, ninf> : f32
  %even = amdgpu_lib.pow %x, %c4294967296 fastmath<afn, nnan, ninf> : f32
  return %odd, %even : f32, f32
}

// CHECK-LABEL: @an_unsigned_base_survives_zero_to_the_zero(
// CHECK-NEXT:    %base = amdgpu_lib.fabs %x
// CHECK-NEXT:    %[[A:.*]] = math.absf %base fastmath<afn>
// CHECK-NEXT:    %[[B:.*]] = amdgpu_lib.log2 %[[A]] fastmath<afn>
// CHECK:         %[[C:.*]] = arith.cmpf oeq, %y,
// CHECK:         %[[D:.*]] = arith.select %[[C]], %{{.*}}, %[[B]]
// CHECK-NEXT:    %[[E:.*]] = arith.mulf %[[D]], %y fastmath<afn>
// CHECK-NEXT:    %a = amdgpu_lib.exp2 %[[E]] fastmath<afn>
// CHECK-NEXT:    func.return %a
func.func @an_unsigned_base_survives_zero_to_the_zero(%x: f32, %y: f32) -> f32 {
  %base = amdgpu_lib.fabs %x : f32
  %a = amdgpu_lib.pow %base, %y fastmath<afn, nnan, ninf> : f32
  return %a : f32
}
