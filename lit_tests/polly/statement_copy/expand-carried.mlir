// RUN: vd-opt -p 'vd-set-target{cpu=haswell},polly-detect,polly-schedule{floor=false},polly-codegen,polly-expand-copies' --split-input-file %s | filecheck %s

// CHECK:       vd.remarks = {{.*}}S0 vectorised i
// CHECK-NEXT:  func.func @prefix_sum(
// CHECK:       vector.shuffle
// CHECK-NEXT:  arith.addi {{.*}} : vector<
// CHECK:       vector.store {{.*}}, %Y
func.func @prefix_sum(%n: index, %X: memref<?xi16>, %Y: memref<?xi16>) {
  affine.for %i = 1 to %n {
    %previous = affine.load %Y[%i - 1] : memref<?xi16>
    %x = affine.load %X[%i] : memref<?xi16>
    %sum = arith.addi %previous, %x : i16
    affine.store %sum, %Y[%i] : memref<?xi16>
  }
  return
}

// -----

// A sum of floats rounds differently in another order.
// CHECK:       vd.remarks = {{.*}}scheduled without vectors{{.*}}the read of %Y[i - 1]
// CHECK-NEXT:  func.func @float_prefix_sum(
func.func @float_prefix_sum(%n: index, %X: memref<?xf32>, %Y: memref<?xf32>) {
  affine.for %i = 1 to %n {
    %previous = affine.load %Y[%i - 1] : memref<?xf32>
    %x = affine.load %X[%i] : memref<?xf32>
    %sum = arith.addf %previous, %x : f32
    affine.store %sum, %Y[%i] : memref<?xf32>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}scheduled without vectors{{.*}}the read of %Y[i - 1]
// CHECK-NEXT:  func.func @two_operators(
func.func @two_operators(%n: index, %X: memref<?xi32>, %Y: memref<?xi32>) {
  affine.for %i = 1 to %n {
    %previous = affine.load %Y[%i - 1] : memref<?xi32>
    %x = affine.load %X[%i] : memref<?xi32>
    %sum = arith.addi %previous, %x : i32
    %mixed = arith.xori %sum, %x : i32
    affine.store %mixed, %Y[%i] : memref<?xi32>
  }
  return
}

// -----

// CHECK:       vd.remarks = {{.*}}vectorised i
// CHECK-NEXT:  func.func @argmax(
// CHECK:       arith.cmpf oeq, {{.*}} : vector<
// CHECK:       math.cttz
// CHECK:       arith.cmpf ogt, {{.*}} : f32
func.func @argmax(%n: index, %X: memref<?xf32>, %start: f32) -> index {
  %largest, %best = affine.for %i = 0 to %n iter_args(%m = %start, %b = %n) -> (f32, index) {
    %x = affine.load %X[%i] : memref<?xf32>
    %is_larger = arith.cmpf ogt, %x, %m : f32
    %key = arith.select %is_larger, %x, %m : f32
    %index = arith.select %is_larger, %i, %b : index
    affine.yield %key, %index : f32, index
  }
  return %best : index
}

// -----

// CHECK:       vd.remarks = {{.*}}vectorised i
// CHECK-NEXT:  func.func @filter(
// CHECK:       memref.get_global @vd.compress.8x1
// CHECK-NOT:   vector.maskedstore
// CHECK:       memref.global
func.func @filter(%n: index, %X: memref<?xi32>, %Y: memref<?xi32>, %limit: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = affine.for %i = 0 to %n iter_args(%k = %c0) -> index {
    %x = affine.load %X[%i] : memref<?xi32>
    %is_selected = arith.cmpi slt, %x, %limit : i32
    %next = scf.if %is_selected -> index {
      memref.store %x, %Y[%k] : memref<?xi32>
      %more = arith.addi %k, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %k : index
    }
    affine.yield %next : index
  }
  return %count : index
}

// -----

// A store may reach an element that a later lane has already loaded.
// CHECK:       vd.remarks = {{.*}}scheduled without vectors{{.*}}a distance that depends on data
// CHECK-NEXT:  func.func @filter_in_place(
func.func @filter_in_place(%n: index, %X: memref<?xi32>, %first: index, %limit: i32) -> index {
  %c1 = arith.constant 1 : index
  %count = affine.for %i = 0 to %n iter_args(%k = %first) -> index {
    %x = affine.load %X[%i] : memref<?xi32>
    %is_selected = arith.cmpi slt, %x, %limit : i32
    %next = scf.if %is_selected -> index {
      memref.store %x, %X[%k] : memref<?xi32>
      %more = arith.addi %k, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %k : index
    }
    affine.yield %next : index
  }
  return %count : index
}
