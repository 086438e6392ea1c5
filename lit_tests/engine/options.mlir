// RUN: xdsl-opt -p amdgpu-lib-simplify %s | filecheck %s --check-prefix ALL
// RUN: xdsl-opt -p 'amdgpu-lib-simplify{disable=fma_of_one}' %s | filecheck %s --check-prefix DISABLE
// RUN: xdsl-opt -p 'amdgpu-lib-simplify{enable=fma_of_one}' %s | filecheck %s --check-prefix ENABLE
// RUN: xdsl-opt -p 'amdgpu-lib-simplify{report=true}' %s -o %t 2>&1 | filecheck %s --check-prefix REPORT
// RUN: not vd-opt -p 'amdgpu-lib-simplify{disable=fma_of_1}' %s 2>&1 | filecheck %s --check-prefix TYPO

// ALL:      %a = arith.addf %x, %y fastmath<nnan> : f32
// ALL-NEXT: %b = arith.addf %a, %y : f32
// ALL-NEXT: %c = arith.mulf %b, %y : f32

// DISABLE:      %a = math.fma
// DISABLE-NEXT: %b = math.fma
// DISABLE-NEXT: %c = arith.mulf

// ENABLE:      %a = arith.addf
// ENABLE-NEXT: %b = arith.addf
// ENABLE-NEXT: %c = math.fma

// REPORT:      amdgpu-lib-simplify: fma_of_one fired 2
// REPORT-NEXT: amdgpu-lib-simplify: fma_plus_negative_zero fired 1

// TYPO: error: amdgpu-lib-simplify has no rule fma_of_1; did you mean fma_of_one?

func.func @f(%x: f32, %y: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %zero = arith.constant -0.0 : f32
  %a = math.fma %x, %one, %y fastmath<nnan> : f32
  %b = math.fma %one, %a, %y : f32
  %c = math.fma %b, %y, %zero : f32
  return %c : f32
}
