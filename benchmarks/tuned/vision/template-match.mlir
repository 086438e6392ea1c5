// Template matching by normalised cross-correlation. The patch has zero mean and unit norm.
//
// large: height=301 width=403 rows=17 columns=21
// small: height=41 width=59 rows=5 columns=7
// inputs: patch=uniform(-0.1,0.1)
!image = memref<?x?xf32> // height + rows - 1, width + columns - 1
!patch = memref<?x?xf32> // rows, columns
!score = memref<?x?xf32> // height, width

func.func @template_match(%height: index, %width: index, %rows: index, %columns: index,
    %image: !image, %patch: !patch, %score: !score) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %sum, %squares, %cross = affine.for %r = 0 to %rows iter_args(%sum_in = %c0_f32, %squares_in = %c0_f32, %cross_in = %c0_f32) -> (f32, f32, f32) {
        %sum_2, %squares_2, %cross_2 = affine.for %c = 0 to %columns iter_args(%sum_in_2 = %sum_in, %squares_in_2 = %squares_in, %cross_in_2 = %cross_in) -> (f32, f32, f32) {
          %pixel = affine.load %image[%y + %r, %x + %c] : !image
          %sum_3 = arith.addf %sum_in_2, %pixel : f32
          %0 = arith.mulf %pixel, %pixel : f32
          %squares_3 = arith.addf %squares_in_2, %0 : f32
          %1 = affine.load %patch[%r, %c] : !patch
          %2 = arith.mulf %pixel, %1 : f32
          %cross_3 = arith.addf %cross_in_2, %2 : f32
          affine.yield %sum_3, %squares_3, %cross_3 : f32, f32, f32
        }
        affine.yield %sum_2, %squares_2, %cross_2 : f32, f32, f32
      }
      %3 = arith.mulf %sum, %sum : f32
      %4 = arith.index_cast %rows : index to i64
      %5 = arith.sitofp %4 : i64 to f32
      %6 = arith.index_cast %columns : index to i64
      %7 = arith.sitofp %6 : i64 to f32
      %8 = arith.mulf %5, %7 : f32
      %9 = arith.divf %3, %8 : f32
      %10 = arith.subf %squares, %9 : f32
      %11 = arith.addf %10, %c1em06_f32 : f32
      %12 = math.sqrt %11 : f32
      %13 = arith.divf %cross, %12 : f32
      affine.store %13, %score[%y, %x] : !score
    }
  }
  return
}
