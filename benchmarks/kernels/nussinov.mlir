// The most base pairs that each stretch of an RNA sequence can form. Bases pair if they sum to 3.
//
// large: n=2500
// small: n=84
// inputs: seq=integers(0,4) table=0
!seq = memref<?xi8> // n
!table = memref<?x?xi32> // n, n

func.func @nussinov(%n: index, %seq: !seq, %table: !table) {
  %c3 = arith.constant 3 : i32
  %c1 = arith.constant 1 : i32
  %c0 = arith.constant 0 : i32
  affine.for %i_up = 0 to %n {
    %i = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%i_up)[%n]
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %n {
      affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%j) {
        %0 = affine.load %table[%i, %j] : !table
        %1 = affine.load %table[%i, %j - 1] : !table
        %2 = arith.maxsi %0, %1 : i32
        affine.store %2, %table[%i, %j] : !table
      }
      affine.if affine_set<(d0)[s0] : (s0 - d0 - 2 >= 0)>(%i)[%n] {
        %3 = affine.load %table[%i, %j] : !table
        %4 = affine.load %table[%i + 1, %j] : !table
        %5 = arith.maxsi %3, %4 : i32
        affine.store %5, %table[%i, %j] : !table
      }
      affine.if affine_set<(d0, d1)[s0] : (d0 - 1 >= 0, s0 - d1 - 2 >= 0)>(%j, %i)[%n] {
        affine.if affine_set<(d0, d1) : (d0 - d1 - 2 >= 0)>(%j, %i) {
          %6 = affine.load %table[%i, %j] : !table
          %7 = affine.load %table[%i + 1, %j - 1] : !table
          %8 = affine.load %seq[%i] : !seq
          %9 = arith.extsi %8 : i8 to i32
          %10 = affine.load %seq[%j] : !seq
          %11 = arith.extsi %10 : i8 to i32
          %12 = arith.addi %9, %11 : i32
          %13 = arith.cmpi eq, %12, %c3 : i32
          %14 = arith.select %13, %c1, %c0 : i32
          %15 = arith.addi %7, %14 : i32
          %16 = arith.maxsi %6, %15 : i32
          affine.store %16, %table[%i, %j] : !table
        } else {
          %17 = affine.load %table[%i, %j] : !table
          %18 = affine.load %table[%i + 1, %j - 1] : !table
          %19 = arith.maxsi %17, %18 : i32
          affine.store %19, %table[%i, %j] : !table
        }
      }
      affine.for %k = affine_map<(d0) -> (d0 + 1)>(%i) to affine_map<(d0) -> (d0)>(%j) {
        %20 = affine.load %table[%i, %j] : !table
        %21 = affine.load %table[%i, %k] : !table
        %22 = affine.load %table[%k + 1, %j] : !table
        %23 = arith.addi %21, %22 : i32
        %24 = arith.maxsi %20, %23 : i32
        affine.store %24, %table[%i, %j] : !table
      }
    }
  }
  return
}
