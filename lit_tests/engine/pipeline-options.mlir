// RUN: xdsl-opt -p 'vd-optimize{max_rewrites=1 report=true}' %s 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix REPORT < %t

// CHECK:      %a = arith.addf %x, %y : f32
// CHECK-NEXT: %b = math.fma

// REPORT:      vd-optimize: fma_of_one fired 1
// REPORT-NEXT: vd-optimize: stopped after rewrite 1: fma_of_one at @f: %a = math.fma
func.func @f(%x: f32, %y: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %a = math.fma %x, %one, %y : f32
  %b = math.fma %a, %one, %y : f32
  return %b : f32
}
