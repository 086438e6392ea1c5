// RUN: vd-opt -p polly-codegen %s | filecheck %s

// `test.op` stands for the code that each scop was made from.

// CHECK-LABEL: @one_loop(
// CHECK:       polly.code {
// CHECK-NEXT:  polly.stmt @S(i)
// CHECK:       scf.for %c = %{{[a-z0-9_]+}} to %n
// CHECK-NEXT:  polly.copy @S(i = %c)
// CHECK:       } else {
// CHECK-NEXT:  "test.op"
func.func @one_loop(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} {
      polly.run @S
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @reversed(
// CHECK:       %[[BACK:[a-z0-9_]+]] = arith.constant -1
// CHECK:       scf.for %c
// CHECK-NEXT:  %[[I:[a-z0-9_]+]] = arith.muli %c, %[[BACK]]
// CHECK-NEXT:  polly.copy @S(i = %[[I]])
func.func @reversed(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "-i"} {
      polly.run @S
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @interchanged(
// CHECK:       scf.for %cj
// CHECK-NEXT:  scf.for %ci
// CHECK-NEXT:  polly.copy @S(i = %ci, j = %cj)
func.func @interchanged(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "1 <= i < n and 0 <= j < n" {
      %a = polly.load %A "[i - 1, j]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "cj" = {S = "j"} {
      polly.band "ci" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @skewed_and_tiled(
// CHECK:       scf.for %t
// CHECK:       %[[START:[a-z0-9_]+]] = arith.maxsi
// CHECK:       %[[STOP:[a-z0-9_]+]] = arith.minsi
// CHECK-NEXT:  scf.for %ci = %[[START]] to %[[STOP]]
// CHECK:       scf.for %cj
// CHECK:       %[[J:[a-z0-9_]+]] = arith.addi %{{[a-z0-9_]+}}, %cj
// CHECK-NEXT:  polly.copy @S(i = %ci, j = %[[J]])
func.func @skewed_and_tiled(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "1 <= i < n and 0 <= j < n" {
      %a = polly.load %A "[i - 1, j + 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "t" = {S = "i + j"} tile 16 {
      polly.band "ci" = {S = "i"} {
        polly.band "cj" = {S = "i + j"} {
          polly.run @S
        }
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @masked_tail(
// CHECK:       %[[MASK:[a-z0-9_]+]] = vector.create_mask {{.*}} : vector<4x
// CHECK-NEXT:  polly.copy @S(i = %{{[a-z0-9_]+}}) lanes 4 (i: 1) mask %[[MASK]]
// CHECK-NOT:   polly.copy
func.func @masked_tail(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "l" = {S = "i"} vector 4 {
      polly.run @S
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @peeled_tail(
// CHECK:       scf.for %b
// CHECK:       polly.copy @S(i = %{{[a-z0-9_]+}}) lanes 4 (i: 1)
// CHECK-NOT:   mask
// CHECK:       scf.for %c
// CHECK-NEXT:  polly.copy @S(i = %c)
func.func @peeled_tail(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.isolate {
      polly.band "b" = {S = "i"} tile 4 {
        polly.band "l" = {S = "i"} vector 4 {
          polly.run @S
        }
      }
    } else {
      polly.band "c" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// The sizes divide, so there is no mask and no remainder loop.
// CHECK-LABEL: @unrolled_and_jammed(
// CHECK:       scf.for %b
// CHECK:       scf.for %t
// CHECK:       polly.copy @S(i = %{{[a-z0-9_]+}}, j = %{{[a-z0-9_]+}}) lanes 4 (j: 1) unroll 2 (i: 1)
// CHECK-NOT:   polly.copy
func.func @unrolled_and_jammed(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < 6 and 0 <= j < 8" {
      %a = polly.load %A "[i, j + 8]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "b" = {S = "i"} tile 2 {
      polly.band "t" = {S = "j"} tile 4 {
        polly.band "u" = {S = "i"} unroll 2 {
          polly.band "l" = {S = "j"} vector 4 {
            polly.run @S
          }
        }
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @filtered(
// CHECK:       %[[FIVE:[a-z0-9_]+]] = arith.constant 5
// CHECK:       scf.for %high = %[[FIVE]] to %n
// CHECK:       scf.for %low
func.func @filtered(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.filter {S = "i >= 5"} {
      polly.band "high" = {S = "i"} {
        polly.run @S
      }
    }
    polly.filter {S = "i < 5"} {
      polly.band "low" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @parallel(
// CHECK:       polly.parallel %{{[a-z0-9_]+}} to %n work
// CHECK-NEXT:  ^bb0(%[[FIRST:[a-z0-9_]+]]: index, %[[STOP:[a-z0-9_]+]]: index):
// CHECK-NEXT:  polly.code {
// CHECK:       scf.for %c = %[[FIRST]] to %[[STOP]]
func.func @parallel(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} parallel {
      polly.run @S
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @arrays_may_overlap(
// CHECK:       arith.constant 127
// CHECK:       memref.extract_aligned_pointer_as_index %A
// CHECK:       memref.extract_aligned_pointer_as_index %B
// CHECK:       arith.cmpi ult
// CHECK-NEXT:  arith.cmpi ult
// CHECK:       scf.if
// CHECK-NEXT:  polly.code {
// CHECK:       } else {
// CHECK-NEXT:  "test.op"
func.func @arrays_may_overlap(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.scop(n = %n) assume "n <= 127" {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      %x = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %x, %B "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} {
      polly.run @S
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @changed_relation(
// CHECK:       polly.code {
// CHECK-NEXT:  %small = memref.alloca() {{.*}} : memref<8xf32>
// CHECK-NOT:   %big
// CHECK:       polly.store %{{[a-z0-9_]+}}, %small "[i - 8*t]"
// CHECK:       polly.load %small "[i - 8*t]"
// CHECK:       polly.copy @S(i = %c, t = %t)
// CHECK:       polly.copy @T(i = %d, t = %t)
func.func @changed_relation(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.scop(n = %n) {
    %big = polly.array "[n]" : memref<?xf32>
    %small = polly.array "[8]" : memref<8xf32>
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      %x = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %x, %big "[i]" via %small "[i - 8t]" : memref<8xf32> : memref<?xf32>, f32
    }
    polly.stmt @T(i) at [1, 0] domain "0 <= i < n" {
      %x = polly.load %big "[i]" via %small "[i - 8t]" : memref<8xf32> : memref<?xf32> -> f32
      polly.store %x, %B "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "t" = {S = "i", T = "i"} tile 8 {
      polly.band "c" = {S = "i"} {
        polly.run @S
      }
      polly.band "d" = {T = "i"} {
        polly.run @T
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @packed(
// CHECK:       %panel = memref.alloca() {{.*}} : memref<8xf32>
// CHECK:       scf.for %t
// CHECK:       polly.copy @P(j = %{{[a-z0-9_]+}}, t = %t)
// CHECK:       polly.copy @S(i = %c, j = %d, t = %t) staged [@P]
func.func @packed(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  polly.scop(n = %n) {
    %panel = polly.array "[8]" : memref<8xf32>
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < n" {
      %b = polly.load %B "[j, 0]" : memref<?x?xf32> -> f32
      %p = polly.staged %b in %panel "[j - 8t]" by @P : memref<8xf32>
      polly.store %p, %A "[i, j]" : memref<?x?xf32>, f32
    }
    polly.stmt @P(j) domain "0 <= j < n and 8t <= j < 8t + 8" {
      %b = polly.load %B "[j, 0]" : memref<?x?xf32> -> f32
      polly.store %b, %panel "[j - 8t]" : memref<8xf32>, f32
    }
  } schedule {
    polly.band "t" = {S = "j"} tile 8 {
      polly.extension @P {
        polly.band "p" = {P = "j"} {
          polly.run @P
        }
      } then {
        polly.band "c" = {S = "i"} {
          polly.band "d" = {S = "j"} {
            polly.run @S
          }
        }
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// The loop of a floating band steps from one group to the next, from where the store is aligned.
// CHECK-LABEL: @floating_and_aligned(
// CHECK:       memref.extract_aligned_pointer_as_index %A
// CHECK:       scf.for %[[B:b[a-z0-9_]*]] =
// CHECK-NEXT:  polly.copy @S(i = %[[B]])
func.func @floating_and_aligned(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "1 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.isolate {
      polly.band "b" = {S = "i"} tile 4 floating aligned {
        polly.band "l" = {S = "i"} vector 4 {
          polly.run @S
        }
      }
    } else {
      polly.band "c" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}
