// RUN: vd-opt -p polly-codegen,polly-expand-copies %s | filecheck %s
// RUN: sed 's/vd.device = "cuda"//' %s | vd-opt -p polly-codegen | filecheck %s --check-prefix=CPU

// CPU-NOT: gpu.launch
// CPU:     polly.copy @S0
module attributes {vd.device = "cuda"} {
  // The product is staged, transposed and padded. The sum stays in a register.
  // CHECK-LABEL: func.func @row_sums
  // CHECK:      gpu.launch {{.*}} workgroup(%{{.*}}: memref<32x17xf64, #gpu.address_space<workgroup>>)
  // CHECK:        memref.load %y
  // CHECK:        scf.for %k_tile
  // CHECK:          arith.mulf
  // CHECK:          gpu.barrier
  // CHECK:          memref.load %A
  // CHECK:          arith.addf
  // CHECK:          gpu.barrier
  // CHECK:        memref.store %{{.*}}, %y
  func.func @row_sums(%A: memref<64x64xf64>, %y: memref<64xf64>) {
    polly.scop() {
      polly.stmt @S0(i, j) at [0, 0, 0] domain "0 <= i < 64 and 0 <= j < 64" {
        %a = polly.load %A "[i, j]" : memref<64x64xf64> -> f64
        %square = arith.mulf %a, %a : f64
        %old = polly.load %y "[i]" : memref<64xf64> -> f64
        %sum = arith.addf %old, %square : f64
        polly.store %sum, %y "[i]" : memref<64xf64>, f64
      }
    } schedule {
      polly.launch threads 128 {
        polly.band "row" = {S0 = "i"} threads 16 {
          polly.band "k" = {S0 = "j"} stage 32 {
            polly.run @S0
          }
        }
      }
    } otherwise {
    }
    return
  }

  // A load that sees a store of its own loop is not staged.
  // CHECK-LABEL: func.func @recurrence
  // CHECK:       gpu.launch
  // CHECK-NOT:   workgroup
  // CHECK-NOT:   gpu.barrier
  func.func @recurrence(%A: memref<64x65xf64>) {
    polly.scop() {
      polly.stmt @S0(i, j) at [0, 0, 0] domain "0 <= i < 64 and 0 <= j < 64" {
        %a = polly.load %A "[i, j]" : memref<64x65xf64> -> f64
        %square = arith.mulf %a, %a : f64
        polly.store %square, %A "[i, j + 1]" : memref<64x65xf64>, f64
      }
    } schedule {
      polly.launch threads 128 {
        polly.band "row" = {S0 = "i"} threads 16 {
          polly.band "k" = {S0 = "j"} stage 32 {
            polly.run @S0
          }
        }
      }
    } otherwise {
    }
    return
  }

  // No test of the thread encloses a barrier, though it guards all else in the loop over j.
  // CHECK-LABEL: func.func @uniform_barriers
  // CHECK:       scf.for %outer
  // CHECK-NOT:   scf.if
  // CHECK:       scf.for %inner
  func.func @uniform_barriers(%A: memref<8x8xf32>, %B: memref<8xf32>) {
    polly.scop() {
      polly.stmt @S0(i, j, k) at [0, 0, 0, 0] domain "0 <= k < i < 8 and 0 <= j < 8" {
        %b = polly.load %B "[k]" : memref<8xf32> -> f32
        polly.store %b, %A "[i, j]" : memref<8x8xf32>, f32
      }
      polly.stmt @S1(i, j) at [0, 0, 1] domain "0 <= i < 8 and 0 <= j < 8" {
        %a = polly.load %A "[i, j]" : memref<8x8xf32> -> f32
        polly.store %a, %A "[j, i]" : memref<8x8xf32>, f32
      }
    } schedule {
      polly.launch threads 2 {
        polly.band "outer" = {S0 = "i", S1 = "i"} {
          polly.band "inner" = {S0 = "j", S1 = "j"} {
            polly.band "c" = {S0 = "k"} stage 4 {
              polly.run @S0
            }
            polly.run @S1
          }
        }
      }
    } otherwise {
    }
    return
  }

  // CHECK-LABEL: func.func @vectors
  // CHECK:       gpu.launch
  // CHECK:         scf.if
  // CHECK:           vector.store {{.*}}alignment = 16
  // CHECK:         } else {
  // CHECK:           memref.store
  func.func @vectors(%A: memref<1024xf32>, %x: f32) {
    polly.scop() {
      polly.stmt @S0(i) at [0, 0] domain "0 <= i < 1024" {
        polly.store %x, %A "[i]" : memref<1024xf32>, f32
      }
    } schedule {
      polly.launch threads 64 {
        polly.band "c" = {S0 = "i"} vector 4 threads 64 {
          polly.run @S0
        }
      }
    } otherwise {
    }
    return
  }
}
