// Takes each value from the first column where it is valid, and from the second otherwise.
//
// large: n=1100000
// small: n=1200
// inputs: valid=integers(0,2)
!valid = memref<?xi8> // n
!first = memref<?xf64> // n
!second = memref<?xf64> // n
!out = memref<?xf64> // n

func.func @coalesce(%n: index, %valid: !valid, %first: !first, %second: !second, %out: !out) {
  %c0_i8 = arith.constant 0 : i8
  affine.for %i = 0 to %n {
    %valid_i = affine.load %valid[%i] : !valid
    %is_nonzero = arith.cmpi ne, %valid_i, %c0_i8 : i8
    %selected = scf.if %is_nonzero -> (f64) {
      %first_i = affine.load %first[%i] : !first
      scf.yield %first_i : f64
    } else {
      %second_i = affine.load %second[%i] : !second
      scf.yield %second_i : f64
    }
    affine.store %selected, %out[%i] : !out
  }
  return
}
