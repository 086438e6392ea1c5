// The structural similarity of two 8-bit images, over 8x8 windows that start every four pixels.
//
// large: rows=809 columns=1279
// small: rows=23 columns=31
// inputs: a=integers(0,256) b=integers(0,256)
!a = memref<?x?xi8> // 4 * rows + 4, 4 * columns + 4
!b = memref<?x?xi8> // 4 * rows + 4, 4 * columns + 4
!map = memref<?x?xf32> // rows, columns
!mean = memref<1xf64> // 1

func.func @ssim(%rows: index, %columns: index, %a: !a, %b: !b, %map: !map, %mean: !mean) {
  %c0_f64 = arith.constant 0.0 : f64
  %c0_i32 = arith.constant 0 : i32
  %c64_i32 = arith.constant 64 : i32
  %c2_i32 = arith.constant 2 : i32
  %c26634_i32 = arith.constant 26634 : i32
  %c239708_i32 = arith.constant 239708 : i32
  %total = affine.for %y = 0 to %rows iter_args(%total_in = %c0_f64) -> (f64) {
    %total_2 = affine.for %x = 0 to %columns iter_args(%total_in_2 = %total_in) -> (f64) {
      %sa, %sb, %squares, %cross = affine.for %i = 0 to 8 iter_args(%sa_in = %c0_i32, %sb_in = %c0_i32, %squares_in = %c0_i32, %cross_in = %c0_i32) -> (i32, i32, i32, i32) {
        %sa_2, %sb_2, %squares_2, %cross_2 = affine.for %j = 0 to 8 iter_args(%sa_in_2 = %sa_in, %sb_in_2 = %sb_in, %squares_in_2 = %squares_in, %cross_in_2 = %cross_in) -> (i32, i32, i32, i32) {
          %p = affine.load %a[%y * 4 + %i, %x * 4 + %j] : !a
          %p_2 = arith.extui %p : i8 to i32
          %q = affine.load %b[%y * 4 + %i, %x * 4 + %j] : !b
          %q_2 = arith.extui %q : i8 to i32
          %sa_3 = arith.addi %sa_in_2, %p_2 : i32
          %sb_3 = arith.addi %sb_in_2, %q_2 : i32
          %0 = arith.muli %p_2, %p_2 : i32
          %1 = arith.muli %q_2, %q_2 : i32
          %2 = arith.addi %0, %1 : i32
          %squares_3 = arith.addi %squares_in_2, %2 : i32
          %3 = arith.muli %p_2, %q_2 : i32
          %cross_3 = arith.addi %cross_in_2, %3 : i32
          affine.yield %sa_3, %sb_3, %squares_3, %cross_3 : i32, i32, i32, i32
        }
        affine.yield %sa_2, %sb_2, %squares_2, %cross_2 : i32, i32, i32, i32
      }
      %4 = arith.muli %c64_i32, %squares : i32
      %5 = arith.muli %sa, %sa : i32
      %6 = arith.subi %4, %5 : i32
      %7 = arith.muli %sb, %sb : i32
      %variance = arith.subi %6, %7 : i32
      %8 = arith.muli %c64_i32, %cross : i32
      %9 = arith.muli %sa, %sb : i32
      %covariance = arith.subi %8, %9 : i32
      %10 = arith.muli %c2_i32, %sa : i32
      %11 = arith.muli %10, %sb : i32
      %12 = arith.addi %11, %c26634_i32 : i32
      %13 = arith.sitofp %12 : i32 to f32
      %14 = arith.muli %c2_i32, %covariance : i32
      %15 = arith.addi %14, %c239708_i32 : i32
      %16 = arith.sitofp %15 : i32 to f32
      %above = arith.mulf %13, %16 : f32
      %17 = arith.muli %sa, %sa : i32
      %18 = arith.muli %sb, %sb : i32
      %19 = arith.addi %17, %18 : i32
      %20 = arith.addi %19, %c26634_i32 : i32
      %21 = arith.sitofp %20 : i32 to f32
      %22 = arith.addi %variance, %c239708_i32 : i32
      %23 = arith.sitofp %22 : i32 to f32
      %below = arith.mulf %21, %23 : f32
      %24 = arith.divf %above, %below : f32
      affine.store %24, %map[%y, %x] : !map
      %25 = affine.load %map[%y, %x] : !map
      %26 = arith.extf %25 : f32 to f64
      %total_3 = arith.addf %total_in_2, %26 : f64
      affine.yield %total_3 : f64
    }
    affine.yield %total_2 : f64
  }
  %27 = arith.muli %rows, %columns : index
  %28 = arith.index_cast %27 : index to i64
  %29 = arith.sitofp %28 : i64 to f64
  %30 = arith.divf %total, %29 : f64
  affine.store %30, %mean[0] : !mean
  return
}
