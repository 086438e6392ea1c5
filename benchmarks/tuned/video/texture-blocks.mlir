// Texture compression of RGBA: two end colours per 4x4 block, and two bits to place each pixel.
//
// large: rows=271 columns=481
// small: rows=15 columns=23
// inputs: image=integers(0,256)
!image = memref<?x?x4xi8> // 4 * rows, 4 * columns, 4
!ends = memref<?x?x2x3xi8> // rows, columns, 2, 3
!codes = memref<?x?xi32> // rows, columns

func.func @texture_blocks(%rows: index, %columns: index, %image: !image, %ends: !ends,
    %codes: !codes) {
  %c255_i32 = arith.constant 255 : i32
  %c0_i32 = arith.constant 0 : i32
  %c6_i32 = arith.constant 6 : i32
  %c2_i32 = arith.constant 2 : i32
  %c5_i32 = arith.constant 5 : i32
  affine.for %r = 0 to %rows {
    affine.for %c = 0 to %columns {
      affine.for %k = 0 to 3 {
        %low, %high = affine.for %i = 0 to 4 iter_args(%low_in = %c255_i32, %high_in = %c0_i32) -> (i32, i32) {
          %low_2, %high_2 = affine.for %j = 0 to 4 iter_args(%low_in_2 = %low_in, %high_in_2 = %high_in) -> (i32, i32) {
            %0 = affine.load %image[%r * 4 + %i, %c * 4 + %j, %k] : !image
            %1 = arith.extui %0 : i8 to i32
            %low_3 = arith.minsi %low_in_2, %1 : i32
            %2 = affine.load %image[%r * 4 + %i, %c * 4 + %j, %k] : !image
            %3 = arith.extui %2 : i8 to i32
            %high_3 = arith.maxsi %high_in_2, %3 : i32
            affine.yield %low_3, %high_3 : i32, i32
          }
          affine.yield %low_2, %high_2 : i32, i32
        }
        %4 = arith.trunci %low : i32 to i8
        affine.store %4, %ends[%r, %c, 0, %k] : !ends
        %5 = arith.trunci %high : i32 to i8
        affine.store %5, %ends[%r, %c, 1, %k] : !ends
      }
      %packed = affine.for %i = 0 to 4 iter_args(%packed_in = %c0_i32) -> (i32) {
        %packed_2 = affine.for %j = 0 to 4 iter_args(%packed_in_2 = %packed_in) -> (i32) {
          %along, %length = affine.for %k = 0 to 3 iter_args(%along_in = %c0_i32, %length_in = %c0_i32) -> (i32, i32) {
            %6 = affine.load %ends[%r, %c, 1, %k] : !ends
            %7 = affine.load %ends[%r, %c, 0, %k] : !ends
            %8 = arith.extui %6 : i8 to i32
            %9 = arith.extui %7 : i8 to i32
            %axis = arith.subi %8, %9 : i32
            %10 = affine.load %image[%r * 4 + %i, %c * 4 + %j, %k] : !image
            %11 = affine.load %ends[%r, %c, 0, %k] : !ends
            %12 = arith.extui %10 : i8 to i32
            %13 = arith.extui %11 : i8 to i32
            %14 = arith.subi %12, %13 : i32
            %15 = arith.muli %axis, %14 : i32
            %along_2 = arith.addi %along_in, %15 : i32
            %16 = arith.muli %axis, %axis : i32
            %length_2 = arith.addi %length_in, %16 : i32
            affine.yield %along_2, %length_2 : i32, i32
          }
          %17 = arith.muli %c6_i32, %along : i32
          %18 = arith.cmpi sgt, %17, %length : i32
          %19 = arith.muli %c2_i32, %along : i32
          %20 = arith.cmpi sgt, %19, %length : i32
          %21 = arith.extui %18 : i1 to i32
          %22 = arith.extui %20 : i1 to i32
          %23 = arith.addi %21, %22 : i32
          %24 = arith.muli %c6_i32, %along : i32
          %25 = arith.muli %c5_i32, %length : i32
          %26 = arith.cmpi sgt, %24, %25 : i32
          %27 = arith.extui %26 : i1 to i32
          %code = arith.addi %23, %27 : i32
          %28 = arith.shli %packed_in_2, %c2_i32 : i32
          %packed_3 = arith.ori %28, %code : i32
          affine.yield %packed_3 : i32
        }
        affine.yield %packed_2 : i32
      }
      affine.store %packed, %codes[%r, %c] : !codes
    }
  }
  return
}
