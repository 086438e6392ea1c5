// RUN: not vd-opt -p polly-codegen %s 2>&1 | filecheck %s
// RUN: sed 's/threads 64 {$/threads 48 {/' %s | not vd-opt 2>&1 | filecheck %s --check-prefix=SIZE
// RUN: sed 's/launch threads 64/launch threads 32/' %s | not vd-opt 2>&1 | filecheck %s --check-prefix=BLOCK
// RUN: sed 's/launch threads 64/filter {S0 = "true"}/' %s | not vd-opt 2>&1 | filecheck %s --check-prefix=PARENT

// CHECK:  illegal schedule: @S0(i = 0) and then @S0(i = 1) touch the same element, but the loop 'c' is parallel
// SIZE:   threads must be a power of two
// BLOCK:  threads must be a power of two from 64, which its bands use, to 1024, got 32
// PARENT: must be the only node of a polly.launch or of another such band
module attributes {vd.device = "cuda"} {
  func.func @shared_accumulator(%A: memref<1024xi32>, %S: memref<i32>) {
    polly.scop() {
      polly.stmt @S0(i) at [0, 0] domain "0 <= i < 1024" {
        %a = polly.load %A "[i]" : memref<1024xi32> -> i32
        %old = polly.load %S "[]" : memref<i32> -> i32
        %sum = arith.addi %old, %a : i32
        polly.store %sum, %S "[]" : memref<i32>, i32
      }
    } schedule {
      polly.launch threads 64 {
        polly.band "c" = {S0 = "i"} threads 64 {
          polly.run @S0
        }
      }
    } otherwise {
    }
    return
  }
}
