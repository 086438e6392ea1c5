// Rescales each column of a table to the range from 0 to 1, in place.
//
// large: rows=40000 columns=37
// small: rows=100 columns=37
// inputs: x=uniform(-50,200)
!x = memref<?x?xf64> // rows, columns

func.func @min_max_scale(%rows: index, %columns: index, %x: !x) {
  affine.for %j = 0 to %columns {
    %low = affine.load %x[0, %j] : !x
    %high = affine.load %x[0, %j] : !x
    %low_out, %high_out = affine.for %i = 1 to %rows
        iter_args(%low_in = %low, %high_in = %high) -> (f64, f64) {
      %x_ij = affine.load %x[%i, %j] : !x
      %is_less = arith.cmpf olt, %x_ij, %low_in : f64
      %low_merged = scf.if %is_less -> (f64) {
        %low_next = affine.load %x[%i, %j] : !x
        scf.yield %low_next : f64
      } else {
        scf.yield %low_in : f64
      }
      %x_ij_2 = affine.load %x[%i, %j] : !x
      %is_greater = arith.cmpf ogt, %x_ij_2, %high_in : f64
      %high_merged = scf.if %is_greater -> (f64) {
        %high_next = affine.load %x[%i, %j] : !x
        scf.yield %high_next : f64
      } else {
        scf.yield %high_in : f64
      }
      affine.yield %low_merged, %high_merged : f64, f64
    }
    affine.for %i = 0 to %rows {
      %x_ij_3 = affine.load %x[%i, %j] : !x
      %difference = arith.subf %x_ij_3, %low_out : f64
      %difference_2 = arith.subf %high_out, %low_out : f64
      %x_new = arith.divf %difference, %difference_2 : f64
      affine.store %x_new, %x[%i, %j] : !x
    }
  }
  return
}
