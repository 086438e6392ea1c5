// Non-local means of an 8-bit image: 7x7 neighbours, weighted by how alike their 3x3 patches are.
//
// large: height=181 width=243
// small: height=37 width=53
// inputs: decay=0.0002 image=integers(64,192)
!image = memref<?x?xi8> // height + 8, width + 8
!out = memref<?x?xf32> // height, width

func.func @nonlocal_means(%height: index, %width: index, %decay: f32, %image: !image, %out: !out) {
  %c0 = arith.constant 0.0 : f32
  %c0_i32 = arith.constant 0 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %sum, %total = affine.for %sy = 0 to 7 iter_args(%sum_in = %c0, %total_in = %c0) -> (f32, f32) {
        %sum_2, %total_2 = affine.for %sx = 0 to 7 iter_args(%sum_in_2 = %sum_in, %total_in_2 = %total_in) -> (f32, f32) {
          %distance = affine.for %py = 0 to 3 iter_args(%distance_in = %c0_i32) -> (i32) {
            %distance_2 = affine.for %px = 0 to 3 iter_args(%distance_in_2 = %distance_in) -> (i32) {
              %0 = affine.load %image[%y + 3 + %py, %x + 3 + %px] : !image
              %1 = affine.load %image[%y + %sy + %py, %x + %sx + %px] : !image
              %2 = arith.extui %0 : i8 to i32
              %3 = arith.extui %1 : i8 to i32
              %difference = arith.subi %2, %3 : i32
              %4 = arith.muli %difference, %difference : i32
              %distance_3 = arith.addi %distance_in_2, %4 : i32
              affine.yield %distance_3 : i32
            }
            affine.yield %distance_2 : i32
          }
          %5 = arith.negf %decay : f32
          %6 = arith.sitofp %distance : i32 to f32
          %7 = arith.mulf %5, %6 : f32
          %weight = math.exp %7 : f32
          %8 = affine.load %image[%y + %sy + 1, %x + %sx + 1] : !image
          %9 = arith.extui %8 : i8 to i32
          %10 = arith.sitofp %9 : i32 to f32
          %11 = arith.mulf %weight, %10 : f32
          %sum_3 = arith.addf %sum_in_2, %11 : f32
          %total_3 = arith.addf %total_in_2, %weight : f32
          affine.yield %sum_3, %total_3 : f32, f32
        }
        affine.yield %sum_2, %total_2 : f32, f32
      }
      %12 = arith.divf %sum, %total : f32
      affine.store %12, %out[%y, %x] : !out
    }
  }
  return
}
