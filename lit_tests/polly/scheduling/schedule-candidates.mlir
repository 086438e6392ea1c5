// RUN: vd-opt -p 'vd-set-target{cpu=haswell},polly-detect,polly-schedule{candidates=2 floor=false}' %s | filecheck %s
// RUN: not vd-opt -p 'polly-schedule{candidates=-1}' %s 2>&1 | filecheck %s --check-prefix=NEGATIVE

// CHECK:      vd.remarks = ["{{[^"]*}}: S0 vectorised i by {{[^"]*}}",
// CHECK-SAME: "{{[^"]*}}: candidate 1: S0 vectorised i by {{[^"]*}}, loop order i: {{[^"]*}} cycles, of which {{[^"]*}} for cache traffic",
// CHECK-SAME: "{{[^"]*}}: candidate 2: S0{{[^"]*}}, loop order i: {{[^"]*}}"]
// NEGATIVE:   polly-schedule: candidates must be at least 0, got -1
func.func @square(%A: memref<1000xf32>) {
  affine.for %i = 0 to 1000 {
    %a = affine.load %A[%i] : memref<1000xf32>
    %square = arith.mulf %a, %a : f32
    affine.store %square, %A[%i] : memref<1000xf32>
  }
  return
}
