// RUN: vd-opt -p 'vd-set-target{cpu=znver3},vd-vectorize-searches' --split-input-file %s | filecheck %s

// The source's loop comes last, and starts at the first lane that leaves.
// CHECK:       search vectorised
// CHECK-LABEL: @string_length(
// CHECK:       memref.extract_strided_metadata %text
// CHECK:       vector.load %text[{{.*}}] : memref<?xi8>, vector<64xi8>
// CHECK:       math.cttz %{{.*}} : i64
// CHECK:       vector.load %text[{{.*}}] : memref<?xi8>, vector<16xi8>
// CHECK:       scf.while
// CHECK:       memref.load %text
func.func @string_length(%n: index, %text: memref<?xi8>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i8
  %false = arith.constant false
  %length = scf.while (%k = %c0) : (index) -> index {
    %is_inside = arith.cmpi slt, %k, %n : index
    %continues = scf.if %is_inside -> i1 {
      %character = memref.load %text[%k] : memref<?xi8>
      %is_text = arith.cmpi ne, %character, %zero : i8
      scf.yield %is_text : i1
    } else {
      scf.yield %false : i1
    }
    scf.condition(%continues) %k : index
  } do {
  ^body(%k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return %length : index
}

// -----

// Nothing limits the reading ahead.
// CHECK-LABEL: @no_bound(
// CHECK-NOT:   vector.load
func.func @no_bound(%A: memref<?xi32>, %key: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %index = scf.while (%k = %c0) : (index) -> index {
    %a = memref.load %A[%k] : memref<?xi32>
    %differs = arith.cmpi ne, %a, %key : i32
    scf.condition(%differs) %k : index
  } do {
  ^body(%k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return %index : index
}

// -----

// An element past the exit may be zero.
// CHECK-LABEL: @division(
// CHECK-NOT:   vector.load
func.func @division(%n: index, %A: memref<?xi32>, %key: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %index = scf.while (%k = %c0) : (index) -> index {
    %a = memref.load %A[%k] : memref<?xi32>
    %quotient = arith.divsi %key, %a : i32
    %differs = arith.cmpi ne, %quotient, %key : i32
    %is_inside = arith.cmpi slt, %k, %n : index
    %continues = arith.andi %is_inside, %differs : i1
    scf.condition(%continues) %k : index
  } do {
  ^body(%k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return %index : index
}

// -----

// No iteration can be skipped.
// CHECK-LABEL: @running_sum(
// CHECK-NOT:   vector.load
func.func @running_sum(%n: index, %A: memref<?xi32>, %limit: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %index, %total = scf.while (%k = %c0, %sum = %zero) : (index, i32) -> (index, i32) {
    %is_low = arith.cmpi slt, %sum, %limit : i32
    %is_inside = arith.cmpi slt, %k, %n : index
    %continues = arith.andi %is_inside, %is_low : i1
    scf.condition(%continues) %k, %sum : index, i32
  } do {
  ^body(%k: index, %sum: i32):
    %a = memref.load %A[%k] : memref<?xi32>
    %next_sum = arith.addi %sum, %a : i32
    %next = arith.addi %k, %c1 : index
    scf.yield %next, %next_sum : index, i32
  }
  return %index : index
}

// -----

// A range that is too short for a vector takes the source's nest.
// CHECK-LABEL: @invariant_range(
// CHECK:       arith.cmpi sle, %length
// CHECK-NEXT:  scf.if
// CHECK-NEXT:  scf.for
// CHECK-NOT:   vector.load
// CHECK:       } else {
// CHECK-NEXT:  scf.for
// CHECK:       vector.load %A
func.func @invariant_range(%n: index, %length: index, %A: memref<?xi32>, %B: memref<?xindex>, %key: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %end = arith.addi %i, %length : index
    %index = scf.while (%k = %i) : (index) -> index {
      %a = memref.load %A[%k] : memref<?xi32>
      %differs = arith.cmpi ne, %a, %key : i32
      %is_inside = arith.cmpi slt, %k, %end : index
      %continues = arith.andi %is_inside, %differs : i1
      scf.condition(%continues) %k : index
    } do {
    ^body(%k: index):
      %next = arith.addi %k, %c1 : index
      scf.yield %next : index
    }
    memref.store %index, %B[%i] : memref<?xindex>
  }
  return
}

// -----

// CHECK:       left to LLVM: the search is too short for a vector
// CHECK-LABEL: @short_range(
// CHECK-NOT:   vector.load
func.func @short_range(%n: index, %A: memref<?xi32>, %B: memref<?xindex>, %key: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c1 {
    %end = arith.addi %i, %length : index
    %index = scf.while (%k = %i) : (index) -> index {
      %a = memref.load %A[%k] : memref<?xi32>
      %differs = arith.cmpi ne, %a, %key : i32
      %is_inside = arith.cmpi slt, %k, %end : index
      %continues = arith.andi %is_inside, %differs : i1
      scf.condition(%continues) %k : index
    } do {
    ^body(%k: index):
      %next = arith.addi %k, %c1 : index
      scf.yield %next : index
    }
    memref.store %index, %B[%i] : memref<?xindex>
  }
  return
}

// -----

// Only the bound ends a hash, whose value changes in almost every iteration.
// CHECK-LABEL: @hash(
// CHECK-NOT:   vector.load
func.func @hash(%n: index, %A: memref<?xi32>, %seed: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %index, %result = scf.while (%k = %c0, %hash = %seed) : (index, i32) -> (index, i32) {
    %is_inside = arith.cmpi slt, %k, %n : index
    scf.condition(%is_inside) %k, %hash : index, i32
  } do {
  ^body(%k: index, %hash: i32):
    %a = memref.load %A[%k] : memref<?xi32>
    %product = arith.muli %hash, %seed : i32
    %next_hash = arith.xori %product, %a : i32
    %next = arith.addi %k, %c1 : index
    scf.yield %next, %next_hash : index, i32
  }
  return %result : i32
}

// -----

// The look-ahead copies only ops of one result.
// CHECK-LABEL: @find_carry(
// CHECK-NOT:   vector.load
// CHECK:       return
func.func @find_carry(%n: index, %A: memref<?xi32>, %x: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %index = scf.while (%k = %c0) : (index) -> index {
    %is_inside = arith.cmpi slt, %k, %n : index
    %continues = scf.if %is_inside -> i1 {
      %a = memref.load %A[%k] : memref<?xi32>
      %sum, %carry = arith.addui_extended %a, %x : i32, i1
      scf.yield %carry : i1
    } else {
      scf.yield %false : i1
    }
    scf.condition(%continues) %k : index
  } do {
  ^body(%k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  return %index : index
}
