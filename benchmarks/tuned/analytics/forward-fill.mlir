// Replaces each missing value of a table with the value in the row above.
//
// large: rows=50000 columns=23
// small: rows=150 columns=23
// inputs: valid=integers(0,8)
!valid = memref<?x?xi8> // rows, columns
!x = memref<?x?xf64> // rows, columns

func.func @forward_fill(%rows: index, %columns: index, %valid: !valid, %x: !x) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %i = 1 to %rows {
    affine.for %j = 0 to %columns {
      %valid_ij = affine.load %valid[%i, %j] : !valid
      %valid_ij_i32 = arith.extui %valid_ij : i8 to i32
      %is_equal = arith.cmpi eq, %valid_ij_i32, %c0_i32 : i32
      scf.if %is_equal {
        %x_new = affine.load %x[%i - 1, %j] : !x
        affine.store %x_new, %x[%i, %j] : !x
      }
    }
  }
  return
}
