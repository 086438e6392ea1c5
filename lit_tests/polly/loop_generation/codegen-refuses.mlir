// RUN: vd-opt -p polly-codegen --split-input-file --verify-diagnostics %s | filecheck %s

// Schedules that were edited into illegal or meaningless ones.

// CHECK: illegal schedule: @S(i = 1, j = 1) and then @S(i = 2, j = 0) touch the same element when n = 3, but the loop 'cj' runs the second one first
func.func @interchanged(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "1 <= i < n and 0 <= j < n" {
      %a = polly.load %A "[i - 1, j + 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "cj" = {S = "j"} {
      polly.band "ci" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 1, j = 2) and then @S(i = 2, j = 1) touch the same element when n = 3, but the loop 't' runs the second one first
func.func @tiled_without_skewing(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "1 <= i < n and 0 <= j < n" {
      %a = polly.load %A "[i - 1, j + 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "t" = {S = "j"} tile 2 {
      polly.band "ci" = {S = "i"} {
        polly.band "cj" = {S = "j"} {
          polly.run @S
        }
      }
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 2) and then @S(i = 4) touch the same element when n = 5, but the loop 'c' runs the second one first
func.func @reversed(%n: index, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "2 <= i < n" {
      %a = polly.load %A "[i - 2]" : memref<?xf32> -> f32
      polly.store %a, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "-i"} {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 2) and then @S(i = 4) touch the same element when n = 5, but 'l' makes them lanes of a vector
func.func @too_many_lanes(%n: index, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "2 <= i < n" {
      %a = polly.load %A "[i - 2]" : memref<?xf32> -> f32
      polly.store %a, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "l" = {S = "i"} vector 4 {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 2) and then @S(i = 4) touch the same element when n = 5, but the loop 'c' is parallel
func.func @parallel(%n: index, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "2 <= i < n" {
      %a = polly.load %A "[i - 2]" : memref<?xf32> -> f32
      polly.store %a, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} parallel {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 0) and then @T(i = 0) touch the same element when n = 1, but the sequence runs the second one first
func.func @swapped(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      %x = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %x, %B "[i]" : memref<?xf32>, f32
    }
    polly.stmt @T(i) at [1, 0] domain "0 <= i < n" {
      %x = polly.load %B "[i]" : memref<?xf32> -> f32
      polly.store %x, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {T = "i"} {
      polly.run @T
    }
    polly.band "c" = {S = "i"} {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 1) and then @T(i = 0) touch the same element when n = 2, but the loop 'c' runs the second one first
func.func @fused(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      %x = polly.load %A "[0]" : memref<?xf32> -> f32
      polly.store %x, %B "[i]" : memref<?xf32>, f32
    }
    polly.stmt @T(i) at [1, 0] domain "0 <= i < n" {
      %x = polly.load %B "[i]" : memref<?xf32> -> f32
      polly.store %x, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i", T = "i"} {
      polly.run @S
      polly.run @T
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 0, j = 0) and then @S(i = 1, j = 0) touch the same element when n = 2, but @P reads it before either runs
func.func @staged_too_early(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    %panel = polly.array "[8]" : memref<8xf32>
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < n" {
      %b = polly.load %A "[j, 0]" : memref<?x?xf32> -> f32
      %p = polly.staged %b in %panel "[j - 8t]" by @P : memref<8xf32>
      polly.store %p, %A "[i, j]" : memref<?x?xf32>, f32
    }
    polly.stmt @P(j) domain "0 <= j < n and 8t <= j < 8t + 8" {
      %b = polly.load %A "[j, 0]" : memref<?x?xf32> -> f32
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
  }
  return
}

// -----

// CHECK: @P does not stage all that @S reads
func.func @staged_in_part(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  polly.scop(n = %n) {
    %panel = polly.array "[8]" : memref<8xf32>
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < n" {
      %b = polly.load %B "[j, 0]" : memref<?x?xf32> -> f32
      %p = polly.staged %b in %panel "[j - 8t]" by @P : memref<8xf32>
      polly.store %p, %A "[i, j]" : memref<?x?xf32>, f32
    }
    polly.stmt @P(j) domain "0 <= j < n and 8t <= j < 8t + 4" {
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
  }
  return
}

// -----

// CHECK: in @S, 'via {{.*}}' does not give each live element a distinct index under this schedule
func.func @live_elements_share_a_place(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.scop(n = %n) {
    %big = polly.array "[n]" : memref<?xf32>
    %small = polly.array "[4]" : memref<4xf32>
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      %x = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %x, %big "[i]" via %small "[i mod 4]" : memref<4xf32> : memref<?xf32>, f32
    }
    polly.stmt @T(i) at [1, 0] domain "0 <= i < n" {
      %x = polly.load %big "[i]" via %small "[i mod 4]" : memref<4xf32> : memref<?xf32> -> f32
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
  }
  return
}

// -----

// CHECK: in @S, [i - 8t] leaves a local array of size 4
func.func @local_array_too_small(%n: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.scop(n = %n) {
    %big = polly.array "[n]" : memref<?xf32>
    %small = polly.array "[4]" : memref<4xf32>
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      %x = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %x, %big "[i]" via %small "[i - 8t]" : memref<4xf32> : memref<?xf32>, f32
    }
    polly.stmt @T(i) at [1, 0] domain "0 <= i < n" {
      %x = polly.load %big "[i]" via %small "[i - 8t]" : memref<4xf32> : memref<?xf32> -> f32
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
  }
  return
}

// -----

// CHECK: the schedule leaves out some instances of @S
func.func @instances_left_out(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.filter {S = "i >= 5"} {
      polly.band "c" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: the schedule runs some instances of @S twice
func.func @instances_run_twice(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} {
      polly.run @S
    }
    polly.band "d" = {S = "i"} {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: no loop runs over 'i' of @S
func.func @no_loop(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.run @S
  } otherwise {
  }
  return
}

// -----

// CHECK: the schedule runs @T, which the scop does not have
func.func @unknown_statement(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} {
      polly.run @T
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: the loop 'c' uses 'k', which is not defined there
func.func @unknown_name(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "k"} {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: isl cannot read '[(i * n)]'
func.func @not_affine(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i * n"} {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: the loop 'c' has no bounds
func.func @unbounded(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 5, j = {{.*}} but the loop 'c' is parallel
func.func @unguarded(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 1 <= j < n" {
      %a = polly.load %A "[5, j - 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "r" = {S = "i"} {
      polly.band "c" = {S = "j"} parallel {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: @S(i = 5, j = {{.*}} but the loop 'c' runs the second one first
func.func @guarded_but_reversed(%n: index, %A: memref<?x?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 1 <= j < n" {
      %a = polly.load %A "[5, j - 1]" : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, j]" : memref<?x?xf32>, f32
    }
  } schedule {
    polly.band "r" = {S = "i"} {
      polly.band "c" = {S = "-j"} parallel guarded {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: touch the same element when n = {{[1-7]}}, but 'l' makes them lanes of a vector
func.func @unknown_distance_without_a_way_out(%n: index, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < 1024" {
      %a = polly.load %A "[i - n]" : memref<?xf32> -> f32
      polly.store %a, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "l" = {S = "i"} vector 8 {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// The threads would share one panel.
// CHECK: @P is staged in a parallel loop and also outside it
func.func @staged_twice(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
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
    polly.filter {S = "j < 64"} {
      polly.band "t" = {S = "j"} tile 8 parallel {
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
    }
    polly.filter {S = "j >= 64"} {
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
    }
  } otherwise {
  }
  return
}
