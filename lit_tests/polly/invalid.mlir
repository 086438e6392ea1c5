// RUN: vd-opt --split-input-file --verify-diagnostics %s | filecheck %s

// CHECK: polly.band: a band takes only one of tile, unroll and vector
func.func @two_sizes(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} tile 4 vector 4 {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.band: the size must be positive, got 0
func.func @zero_size(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} tile 0 {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.band: the size must be from 1 to 256, got 512
func.func @too_many_lanes(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} vector 512 {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.band: only a vector band can be masked
func.func @masked_scalars(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} masked {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.band: an unrolled or vector band cannot also be parallel
func.func @parallel_lanes(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} vector 4 parallel {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.band: a vector band must contain exactly one polly.run
func.func @loop_in_lanes(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} vector 4 {
      polly.band "d" = {S = "i"} {
        polly.run @S
      }
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: the first region must be one polly.band without unroll, vector or parallel
func.func @isolated_leaf(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.isolate {
      polly.run @S
    } else {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.scop does not allow test.op in this region
func.func @foreign_op(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    "test.op"() : () -> ()
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.scop: statements need distinct names, got ['S', 'S']
func.func @same_statement_twice(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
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

// CHECK: polly.scop: expected 2 distinct names, got ['n', 'n']
func.func @same_parameter_twice(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n, n = %n) {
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

// CHECK: polly.stmt: 1 iterators need a position of 2 numbers
func.func @short_position(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.run @S
  } otherwise {
  }
  return
}

// -----

// CHECK: polly.load: the element type of memref<?xf32> is not f64
func.func @wrong_element(%i: index, %A: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f64
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// -----

// CHECK: polly.copy: expected a count from 1 to 256 and a step for each name, got [0, 1]
func.func @no_lanes(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 0 (i: 1)
  }
  return
}

// -----

// CHECK: polly.strided_load: memref<?x?xf32> needs 2 subscripts and strides
func.func @too_few_strides(%i: index, %A: memref<?x?xf32>) {
  %v = polly.strided_load %A[%i] stride [1] : memref<?x?xf32> -> vector<4xf32>
  polly.strided_store %v, %A[%i] stride [1] : memref<?x?xf32>, vector<4xf32>
  return
}

// -----

// CHECK: polly.strided_load: vector<4xf32> cannot be masked by vector<2xi1>
func.func @short_mask(%i: index, %A: memref<?xf32>, %mask: vector<2xi1>) {
  %v = polly.strided_load %A[%i] stride [1] mask %mask : vector<2xi1> : memref<?xf32> -> vector<4xf32>
  polly.strided_store %v, %A[%i] stride [1] mask %mask : vector<2xi1> : memref<?xf32>, vector<4xf32>
  return
}

// -----

// CHECK: polly.strided_store: lanes can be combined only into one element, at stride 0
func.func @combined_at_a_stride(%i: index, %v: vector<4xf32>, %A: memref<?xf32>) {
  polly.strided_store combine <add> %v, %A[%i] stride [1] : memref<?xf32>, vector<4xf32>
  return
}

// -----

// CHECK: polly.parallel: the body takes two indices
func.func @part_without_a_range(%n: index) {
  polly.parallel %n to %n work %n {
  ^bb0(%first: index):
  }
  return
}

// -----

// CHECK: polly.band: only a parallel band can be guarded
func.func @guarded_alone(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "c" = {S = "i"} guarded {
      polly.run @S
    }
  } otherwise {
  }
  return
}

// -----

// CHECK: vector<16xi8> and vector<8xi32> must have the same size in bits
func.func @partial_sum_size(%s: vector<8xi32>, %a: vector<16xi8>) {
  %t = polly.partial_sum "mixed" %s, %a, %a : vector<16xi8>, vector<16xi8>, vector<8xi32> -> vector<8xi32>
  return
}

// -----

// CHECK: expected 2^n indices of i32 and as many results of f32, got vector<8xi8> and vector<8xf32>
func.func @lookup_indices(%t: vector<16xf32>, %k: vector<8xi8>) {
  %x = polly.lookup %t[%k] : vector<16xf32>, vector<8xi8> -> vector<8xf32>
  return
}
