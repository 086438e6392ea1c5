// RUN: vd-opt -p vd-normalize,polly-detect --split-input-file %s | filecheck %s
// RUN: vd-opt -p 'vd-set-target{cpu=znver3 threads=1},vd-optimize' --split-input-file %s | filecheck %s --check-prefix=CODE

// The invariant load leaves the loop.
// CHECK-LABEL: @bound_from_data(
// CHECK:       polly.stmt @S0(i)
// CHECK:       polly.load %A "[i]"
// CHECK:       scf.while
// CHECK-NOT:   polly.load
// CHECK:       polly.store %{{.*}}, %A "[i]"

// The counter stays a scalar.
// CODE:       S0 vectorised i
// CODE-LABEL: @bound_from_data(
// CODE:       scf.while {{.*}} : (index, vector<{{[0-9]+}}xf32>,
// CODE:       vector.reduction <or>
// CODE:       scf.condition
func.func @bound_from_data(%N: memref<4096xindex>, %A: memref<4096xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 4096 {
    %count = affine.load %N[%i] : memref<4096xindex>
    %power = scf.for %k = %c0 to %count step %c1 iter_args(%partial = %one) -> f32 {
      %a = affine.load %A[%i] : memref<4096xf32>
      %next = arith.mulf %partial, %a : f32
      scf.yield %next : f32
    }
    affine.store %power, %A[%i] : memref<4096xf32>
  }
  return
}

// -----

// The subscript is a counter that the flag does not stop, so all lanes load one element.
// CHECK-LABEL: @break_flag(
// CHECK:       polly.stmt @S0(i)
// CHECK:       ^bb0(%{{.*}}: index, %[[COUNTER:.*]]: index):
// CHECK:       polly.load %limits "[_]"(%[[COUNTER]])

// CODE:       S0 vectorised i
// CODE-LABEL: @break_flag(
// CODE-NOT:   vector.gather
func.func @break_flag(%limits: memref<6xf32>, %A: memref<4096xf32>, %B: memref<4096xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %true = arith.constant true
  %false = arith.constant false
  affine.for %i = 0 to 4096 {
    %a = affine.load %A[%i] : memref<4096xf32>
    %bin:2 = scf.while (%k = %c0, %is_running = %true) : (index, i1) -> (index, i1) {
      %is_inside = arith.cmpi slt, %k, %c6 : index
      %continues = arith.andi %is_running, %is_inside : i1
      scf.condition(%continues) %k, %is_running : index, i1
    } do {
    ^body(%k: index, %is_running: i1):
      %limit = memref.load %limits[%k] : memref<6xf32>
      %ratio = arith.divf %a, %limit : f32
      %is_found = arith.cmpf olt, %ratio, %limit : f32
      %next:2 = scf.if %is_found -> (index, i1) {
        scf.yield %k, %false : index, i1
      } else {
        %following = arith.addi %k, %c1 : index
        scf.yield %following, %is_running : index, i1
      }
      scf.yield %next#0, %next#1 : index, i1
    }
    affine.store %bin#0, %B[%i] : memref<4096xindex>
  }
  return
}

// -----

// Three gathers an iteration cost more than the scalar loop.
// CHECK-LABEL: @sparse_rows(
// CHECK:       polly.stmt @S0(i)

// CODE:       left to LLVM
// CODE-LABEL: @sparse_rows(
// CODE-NOT:   vector.gather
func.func @sparse_rows(%starts: memref<4097xindex>, %columns: memref<?xindex>, %V: memref<?xf32>,
                       %X: memref<?xf32>, %Y: memref<4096xf32>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 4096 {
    %start = affine.load %starts[%i] : memref<4097xindex>
    %stop = affine.load %starts[%i + 1] : memref<4097xindex>
    %sum = scf.for %k = %start to %stop step %c1 iter_args(%partial = %zero) -> f32 {
      %column = memref.load %columns[%k] : memref<?xindex>
      %v = memref.load %V[%k] : memref<?xf32>
      %x = memref.load %X[%column] : memref<?xf32>
      %product = arith.mulf %v, %x : f32
      %next = arith.addf %partial, %product : f32
      scf.yield %next : f32
    }
    affine.store %sum, %Y[%i] : memref<4096xf32>
  }
  return
}

// -----

// CHECK:       scf.while at {{.*}} is not counted, and stores to memory
// CHECK-LABEL: @store_in_loop(
// CHECK-NOT:   polly.scop
func.func @store_in_loop(%A: memref<4096xf32>, %limit: f32) {
  affine.for %i = 0 to 4096 {
    scf.while : () -> () {
      %a = affine.load %A[%i] : memref<4096xf32>
      %square = arith.mulf %a, %a : f32
      affine.store %square, %A[%i] : memref<4096xf32>
      %is_low = arith.cmpf olt, %square, %limit : f32
      scf.condition(%is_low)
    } do {
      scf.yield
    }
  }
  return
}

// -----

// CHECK:       scf.while at {{.*}} is not counted, and only counts bits
// CHECK-LABEL: @population_count(
// CHECK-NOT:   polly.scop
func.func @population_count(%A: memref<4096xi32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  affine.for %i = 0 to 4096 {
    %a = affine.load %A[%i] : memref<4096xi32>
    %last:2 = scf.while (%bits = %a, %count = %zero) : (i32, i32) -> (i32, i32) {
      %has_bits = arith.cmpi ne, %bits, %zero : i32
      scf.condition(%has_bits) %bits, %count : i32, i32
    } do {
    ^body(%bits: i32, %count: i32):
      %lower = arith.subi %bits, %one : i32
      %rest = arith.andi %bits, %lower : i32
      %next = arith.addi %count, %one : i32
      scf.yield %rest, %next : i32, i32
    }
    affine.store %last#1, %A[%i] : memref<4096xi32>
  }
  return
}
