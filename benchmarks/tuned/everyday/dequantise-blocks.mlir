// Dequantises 8x8 blocks of video coefficients with a weighting matrix, and clamps them.
//
// large: blocks=48600
// small: blocks=120
// inputs: scale=6 level=integers(-40,41) matrix=integers(8,84)
!level = memref<?x64xi16> // blocks, 64
!matrix = memref<64xi8> // 64
!coefficient = memref<?x64xi16> // blocks, 64

func.func @dequantise_blocks(%blocks: index, %scale: i32, %level: !level, %matrix: !matrix,
    %coefficient: !coefficient) {
  %c16_i32 = arith.constant 16 : i32
  %cm2048_i32 = arith.constant -2048 : i32
  %c2047_i32 = arith.constant 2047 : i32
  affine.for %b = 0 to %blocks {
    affine.for %k = 0 to 64 {
      %level_bk = affine.load %level[%b, %k] : !level
      %matrix_k = affine.load %matrix[%k] : !matrix
      %level_bk_i32 = arith.extsi %level_bk : i16 to i32
      %matrix_k_i32 = arith.extui %matrix_k : i8 to i32
      %product = arith.muli %level_bk_i32, %matrix_k_i32 : i32
      %product_2 = arith.muli %product, %scale : i32
      %value = arith.divsi %product_2, %c16_i32 : i32
      %maximum = arith.maxsi %value, %cm2048_i32 : i32
      %minimum = arith.minsi %maximum, %c2047_i32 : i32
      %coefficient_new = arith.trunci %minimum : i32 to i16
      affine.store %coefficient_new, %coefficient[%b, %k] : !coefficient
    }
  }
  return
}
