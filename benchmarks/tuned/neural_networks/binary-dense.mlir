// A binarised dense layer: the Hamming distance of packed signs, against each unit's threshold.
//
// large: batch=1003 units=1001 words=147
// small: batch=13 units=101 words=49
// inputs: x=integers(-2**31,2**31) weight=integers(-2**31,2**31) threshold=integers(-20,20)
!x = memref<?x?xi32> // batch, words
!weight = memref<?x?xi32> // units, words
!threshold = memref<?xi32> // units
!out = memref<?x?xi8> // batch, units

func.func @binary_dense(%batch: index, %units: index, %words: index, %x: !x, %weight: !weight,
    %threshold: !threshold, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c1431655765_i32 = arith.constant 1431655765 : i32
  %c858993459_i32 = arith.constant 858993459 : i32
  %c2_i32 = arith.constant 2 : i32
  %c4_i32 = arith.constant 4 : i32
  %c252645135_i32 = arith.constant 252645135 : i32
  %c16843009_i32 = arith.constant 16843009 : i32
  %c24_i32 = arith.constant 24 : i32
  %c32 = arith.constant 32 : index
  %cm1_i32 = arith.constant -1 : i32
  affine.for %b = 0 to %batch {
    affine.for %u = 0 to %units {
      %differing = affine.for %w = 0 to %words iter_args(%differing_in = %c0_i32) -> (i32) {
        %0 = affine.load %x[%b, %w] : !x
        %1 = affine.load %weight[%u, %w] : !weight
        %v = arith.xori %0, %1 : i32
        %2 = arith.shrui %v, %c1_i32 : i32
        %3 = arith.andi %2, %c1431655765_i32 : i32
        %v_2 = arith.subi %v, %3 : i32
        %4 = arith.andi %v_2, %c858993459_i32 : i32
        %5 = arith.shrui %v_2, %c2_i32 : i32
        %6 = arith.andi %5, %c858993459_i32 : i32
        %v_3 = arith.addi %4, %6 : i32
        %7 = arith.shrui %v_3, %c4_i32 : i32
        %8 = arith.addi %v_3, %7 : i32
        %9 = arith.andi %8, %c252645135_i32 : i32
        %10 = arith.muli %9, %c16843009_i32 : i32
        %11 = arith.shrui %10, %c24_i32 : i32
        %differing_2 = arith.addi %differing_in, %11 : i32
        affine.yield %differing_2 : i32
      }
      %12 = arith.muli %c32, %words : index
      %13 = arith.muli %c2_i32, %differing : i32
      %14 = arith.index_cast %13 : i32 to index
      %15 = arith.subi %12, %14 : index
      %16 = affine.load %threshold[%u] : !threshold
      %17 = arith.index_cast %16 : i32 to index
      %18 = arith.cmpi sgt, %15, %17 : index
      %19 = arith.select %18, %c1_i32, %cm1_i32 : i32
      %20 = arith.trunci %19 : i32 to i8
      affine.store %20, %out[%b, %u] : !out
    }
  }
  return
}
