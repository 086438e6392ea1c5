// One generation of Conway's Game of Life on the interior of a grid.
//
// large: height=1000 width=1400
// small: height=100 width=140
// inputs: cell=integers(0,2)
!cell = memref<?x?xi8> // height, width
!next = memref<?x?xi8> // height, width

func.func @game_of_life(%height: index, %width: index, %cell: !cell, %next: !next) {
  %c0_i32 = arith.constant 0 : i32
  %c3_i32 = arith.constant 3 : i32
  %true = arith.constant true
  %c2_i32 = arith.constant 2 : i32
  %c0_i8 = arith.constant 0 : i8
  %false = arith.constant false
  affine.for %y = 1 to affine_map<()[height] -> (height - 1)>()[%height] {
    affine.for %x = 1 to affine_map<()[width] -> (width - 1)>()[%width] {
      %cell_yx = affine.load %cell[%y, %x] : !cell
      %cell_yx_i32 = arith.extui %cell_yx : i8 to i32
      %neighbours = arith.subi %c0_i32, %cell_yx_i32 : i32
      %neighbours_out_2 = affine.for %dy = -1 to 2
          iter_args(%neighbours_in = %neighbours) -> (i32) {
        %neighbours_out = affine.for %dx = -1 to 2
            iter_args(%neighbours_in_2 = %neighbours_in) -> (i32) {
          %cell_value = affine.load %cell[%y + %dy, %x + %dx] : !cell
          %cell_value_i32 = arith.extui %cell_value : i8 to i32
          %neighbours_next = arith.addi %neighbours_in_2, %cell_value_i32 : i32
          affine.yield %neighbours_next : i32
        }
        affine.yield %neighbours_out : i32
      }
      %is_equal = arith.cmpi eq, %neighbours_out_2, %c3_i32 : i32
      %either = scf.if %is_equal -> (i1) {
        scf.yield %true : i1
      } else {
        %is_equal_2 = arith.cmpi eq, %neighbours_out_2, %c2_i32 : i32
        %both = scf.if %is_equal_2 -> (i1) {
          %cell_yx_2 = affine.load %cell[%y, %x] : !cell
          %is_nonzero = arith.cmpi ne, %cell_yx_2, %c0_i8 : i8
          scf.yield %is_nonzero : i1
        } else {
          scf.yield %false : i1
        }
        scf.yield %both : i1
      }
      %next_new = arith.extui %either : i1 to i8
      affine.store %next_new, %next[%y, %x] : !next
    }
  }
  return
}
