// The Levenshtein distances between all prefixes of two strings.
//
// large: m=3000 n=3500
// small: m=75 n=90
// inputs: a=integers(0,4) b=integers(0,4)
!a = memref<?xi8> // m
!b = memref<?xi8> // n
!table = memref<?x?xi32> // m + 1, n + 1

func.func @edit_distance(%m: index, %n: index, %a: !a, %b: !b, %table: !table) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %i = 0 to affine_map<()[s0] -> (s0 + 1)>()[%m] {
    %0 = arith.index_cast %i : index to i32
    affine.store %0, %table[%i, 0] : !table
  }
  affine.for %j = 0 to affine_map<()[s0] -> (s0 + 1)>()[%n] {
    %1 = arith.index_cast %j : index to i32
    affine.store %1, %table[0, %j] : !table
  }
  affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%m] {
    affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%n] {
      %2 = affine.load %a[%i - 1] : !a
      %3 = arith.extui %2 : i8 to i32
      %4 = affine.load %b[%j - 1] : !b
      %5 = arith.extui %4 : i8 to i32
      %6 = arith.cmpi eq, %3, %5 : i32
      %cost = arith.select %6, %c0_i32, %c1_i32 : i32
      %7 = affine.load %table[%i - 1, %j] : !table
      %8 = arith.addi %7, %c1_i32 : i32
      %9 = affine.load %table[%i, %j - 1] : !table
      %10 = arith.addi %9, %c1_i32 : i32
      %11 = arith.minsi %8, %10 : i32
      %12 = affine.load %table[%i - 1, %j - 1] : !table
      %13 = arith.addi %12, %cost : i32
      %14 = arith.minsi %11, %13 : i32
      affine.store %14, %table[%i, %j] : !table
    }
  }
  return
}
