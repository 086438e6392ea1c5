// The Kuwahara filter of an 8-bit image: the mean of whichever 3x3 quadrant varies least.
//
// large: height=2161 width=3843
// small: height=91 width=131
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // height + 4, width + 4
!out = memref<?x?xi8> // height, width

func.func @kuwahara(%height: index, %width: index, %in: !in, %out: !out) {
  %c2147483647_i32 = arith.constant 2147483647 : i32
  %c0_i32 = arith.constant 0 : i32
  %c9_i32 = arith.constant 9 : i32
  %c4_i32 = arith.constant 4 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %least, %chosen = affine.for %qy = 0 to 2 iter_args(%least_in = %c2147483647_i32, %chosen_in = %c0_i32) -> (i32, i32) {
        %least_2, %chosen_2 = affine.for %qx = 0 to 2 iter_args(%least_in_2 = %least_in, %chosen_in_2 = %chosen_in) -> (i32, i32) {
          %sum, %squares = affine.for %i = 0 to 3 iter_args(%sum_in = %c0_i32, %squares_in = %c0_i32) -> (i32, i32) {
            %sum_2, %squares_2 = affine.for %j = 0 to 3 iter_args(%sum_in_2 = %sum_in, %squares_in_2 = %squares_in) -> (i32, i32) {
              %pixel = affine.load %in[%y + %qy * 2 + %i, %x + %qx * 2 + %j] : !in
              %pixel_2 = arith.extui %pixel : i8 to i32
              %sum_3 = arith.addi %sum_in_2, %pixel_2 : i32
              %0 = arith.muli %pixel_2, %pixel_2 : i32
              %squares_3 = arith.addi %squares_in_2, %0 : i32
              affine.yield %sum_3, %squares_3 : i32, i32
            }
            affine.yield %sum_2, %squares_2 : i32, i32
          }
          %1 = arith.muli %c9_i32, %squares : i32
          %2 = arith.muli %sum, %sum : i32
          %spread = arith.subi %1, %2 : i32
          %3 = arith.cmpi slt, %spread, %least_in_2 : i32
          %least_3, %chosen_3 = scf.if %3 -> (i32, i32) {
            scf.yield %spread, %sum : i32, i32
          } else {
            scf.yield %least_in_2, %chosen_in_2 : i32, i32
          }
          affine.yield %least_3, %chosen_3 : i32, i32
        }
        affine.yield %least_2, %chosen_2 : i32, i32
      }
      %4 = arith.addi %chosen, %c4_i32 : i32
      %5 = arith.divsi %4, %c9_i32 : i32
      %6 = arith.trunci %5 : i32 to i8
      affine.store %6, %out[%y, %x] : !out
    }
  }
  return
}
