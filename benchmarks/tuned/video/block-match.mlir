// Full-search motion estimation: the offset with the least absolute difference per 16x16 block.
//
// large: rows=45 columns=80 window=15
// small: rows=4 columns=7 window=9
// inputs: frame=integers(0,256) previous=integers(0,256)
!frame = memref<?x?xi8> // 16 * rows, 16 * columns
!previous = memref<?x?xi8> // 16 * rows + window, 16 * columns + window
!motion = memref<?x?x2xi32> // rows, columns, 2

func.func @block_match(%rows: index, %columns: index, %window: index, %frame: !frame,
    %previous: !previous, %motion: !motion) {
  %c2147483647_i32 = arith.constant 2147483647 : i32
  %c0_i32 = arith.constant 0 : i32
  affine.for %by = 0 to %rows {
    affine.for %bx = 0 to %columns {
      %best, %best_dy, %best_dx = affine.for %dy = 0 to %window iter_args(%best_in = %c2147483647_i32, %best_dy_in = %c0_i32, %best_dx_in = %c0_i32) -> (i32, i32, i32) {
        %best_2, %best_dy_2, %best_dx_2 = affine.for %dx = 0 to %window iter_args(%best_in_2 = %best_in, %best_dy_in_2 = %best_dy_in, %best_dx_in_2 = %best_dx_in) -> (i32, i32, i32) {
          %sad = affine.for %y = 0 to 16 iter_args(%sad_in = %c0_i32) -> (i32) {
            %sad_2 = affine.for %x = 0 to 16 iter_args(%sad_in_2 = %sad_in) -> (i32) {
              %0 = affine.load %frame[%by * 16 + %y, %bx * 16 + %x] : !frame
              %1 = arith.extui %0 : i8 to i32
              %2 = affine.load %previous[%by * 16 + %dy + %y, %bx * 16 + %dx + %x] : !previous
              %3 = arith.extui %2 : i8 to i32
              %4 = arith.subi %1, %3 : i32
              %5 = math.absi %4 : i32
              %sad_3 = arith.addi %sad_in_2, %5 : i32
              affine.yield %sad_3 : i32
            }
            affine.yield %sad_2 : i32
          }
          %6 = arith.cmpi slt, %sad, %best_in_2 : i32
          %best_3, %best_dy_3, %best_dx_3 = scf.if %6 -> (i32, i32, i32) {
            %best_dy_4 = arith.index_cast %dy : index to i32
            %best_dx_4 = arith.index_cast %dx : index to i32
            scf.yield %sad, %best_dy_4, %best_dx_4 : i32, i32, i32
          } else {
            scf.yield %best_in_2, %best_dy_in_2, %best_dx_in_2 : i32, i32, i32
          }
          affine.yield %best_3, %best_dy_3, %best_dx_3 : i32, i32, i32
        }
        affine.yield %best_2, %best_dy_2, %best_dx_2 : i32, i32, i32
      }
      affine.store %best_dy, %motion[%by, %bx, 0] : !motion
      affine.store %best_dx, %motion[%by, %bx, 1] : !motion
    }
  }
  return
}
