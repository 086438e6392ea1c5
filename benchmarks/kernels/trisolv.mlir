// Solves L * x = b for a lower triangular L.
//
// large: n=2000
// small: n=60
// inputs: L=spd
!L = memref<?x?xf64> // n, n
!x = memref<?xf64> // n
!b = memref<?xf64> // n

func.func @trisolv(%n: index, %L: !L, %x: !x, %b: !b) {
  affine.for %i = 0 to %n {
    %0 = affine.load %b[%i] : !b
    affine.store %0, %x[%i] : !x
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %1 = affine.load %x[%i] : !x
      %2 = affine.load %L[%i, %j] : !L
      %3 = affine.load %x[%j] : !x
      %4 = arith.mulf %2, %3 : f64
      %5 = arith.subf %1, %4 : f64
      affine.store %5, %x[%i] : !x
    }
    %6 = affine.load %x[%i] : !x
    %7 = affine.load %L[%i, %i] : !L
    %8 = arith.divf %6, %7 : f64
    affine.store %8, %x[%i] : !x
  }
  return
}
