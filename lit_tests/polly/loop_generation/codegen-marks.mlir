// RUN: vd-opt -p polly-codegen %s | filecheck %s

// Only row 5 reads itself. There, the work counts as 0.
// CHECK-LABEL: @guarded(
// CHECK:       scf.for %r
// CHECK:       %[[CYCLES:[a-z0-9_]+]] = arith.select
// CHECK:       %[[WORK:[a-z0-9_]+]] = arith.shrsi %[[CYCLES]]
// CHECK:       polly.parallel {{.*}} work %[[WORK]]
func.func @guarded(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 1 <= j < n" {
      %a = polly.load %A "[5, j - 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "r" = {S = "i"} {
      polly.band "c" = {S = "j"} parallel guarded {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// CHECK-LABEL: @nothing_to_guard(
// CHECK:       scf.for %r
// CHECK-NOT:   arith.select
// CHECK:       polly.parallel
func.func @nothing_to_guard(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 1 <= j < n" {
      %a = polly.load %A "[i - 1, j - 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "r" = {S = "i"} {
      polly.band "c" = {S = "j"} parallel guarded {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// CHECK-LABEL: @prefetch(
// CHECK:       lanes 4 (j: 1)
// CHECK-NEXT:  } {{{.*}}polly.prefetch}
// CHECK-NOT:   polly.prefetch
// CHECK:       return
func.func @prefetch(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 1 <= j < n" {
      %a = polly.load %A "[i - 1, j]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "r" = {S = "i"} {
      polly.isolate {
        polly.band "b" = {S = "j"} tile 4 prefetch {
          polly.band "l" = {S = "j"} vector 4 {
            polly.run @S
          }
        }
      } else {
        polly.band "c" = {S = "j"} {
          polly.run @S
        }
      }
    }
  } otherwise {
  }
  return
}

// The scalar loop stays for short distances, although 8 divides the length.
// CHECK-LABEL: @distance_from_a_parameter(
// CHECK-DAG:   polly.copy {{.*}} lanes 8 (i: 1)
// CHECK-DAG:   polly.copy @S(i = %c, n = %n)
// CHECK:       return
func.func @distance_from_a_parameter(%n: index, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < 1024" {
      %a = polly.load %A "[i - n]" : memref<?xf32> -> f32
      polly.store %a, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.isolate {
      polly.band "b" = {S = "i"} tile 8 {
        polly.band "l" = {S = "i"} vector 8 {
          polly.run @S
        }
      }
    } else {
      polly.band "c" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// A row of 10 has one full block, which still gets its main loop.
// CHECK-LABEL: @one_block_of_two(
// CHECK:       polly.copy {{.*}} lanes 8 (j: 1){{$}}
// CHECK:       return
func.func @one_block_of_two(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < 10" {
      %a = polly.load %A "[i - 1, j]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "b" = {S = "j"} tile 8 {
      polly.isolate {
        polly.band "r" = {S = "i"} {
          polly.band "l" = {S = "j"} vector 8 {
            polly.run @S
          }
        }
      } else {
        polly.band "c" = {S = "j"} {
          polly.band "r" = {S = "i"} {
            polly.run @S
          }
        }
      }
    }
  } otherwise {
  }
  return
}

// The remainder of a full unroll-and-jam has narrower vectors. Only the unjammed row is scalar.
// CHECK-LABEL: @jammed_edge(
// CHECK:       polly.copy {{.*}} lanes 16 (j: 1) unroll 2 (i: 1)
// CHECK:       polly.copy {{.*}} lanes 4 (j: 1) mask {{.*}} unroll 2 (i: 1)
// CHECK:       polly.copy @S(i = %{{[a-z0-9_]+}}, j = %d){{$}}
func.func @jammed_edge(%n: index, %s: f32, %A: memref<?x19xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < 19" {
      polly.store %s, %A "[i, j]" : memref<?x19xf32>, f32
    }
  } schedule {
    polly.band "r" = {S = "i"} tile 2 {
      polly.isolate {
        polly.band "b" = {S = "j"} tile 16 floating {
          polly.band "u" = {S = "i"} unroll 2 {
            polly.band "l" = {S = "j"} vector 16 {
              polly.run @S
            }
          }
        }
      } else {
        polly.isolate {
          polly.band "again" = {S = "i"} tile 2 {
            polly.band "e" = {S = "j"} tile 4 floating {
              polly.band "u" = {S = "i"} unroll 2 {
                polly.band "l" = {S = "j"} vector 4 masked {
                  polly.run @S
                }
              }
            }
          }
        } else {
          polly.band "c" = {S = "i"} {
            polly.band "d" = {S = "j"} {
              polly.run @S
            }
          }
        }
      }
    }
  } otherwise {
  }
  return
}
