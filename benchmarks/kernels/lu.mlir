// The LU factors of A, in place, row by row and without pivoting.
//
// large: n=2000
// small: n=60
// inputs: A=spd
!A = memref<?x?xf64> // n, n

func.func @lu(%n: index, %A: !A) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.for %k = 0 to affine_map<(d0) -> (d0)>(%j) {
        %0 = affine.load %A[%i, %j] : !A
        %1 = affine.load %A[%i, %k] : !A
        %2 = affine.load %A[%k, %j] : !A
        %3 = arith.mulf %1, %2 : f64
        %4 = arith.subf %0, %3 : f64
        affine.store %4, %A[%i, %j] : !A
      }
      %5 = affine.load %A[%i, %j] : !A
      %6 = affine.load %A[%j, %j] : !A
      %7 = arith.divf %5, %6 : f64
      affine.store %7, %A[%i, %j] : !A
    }
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to %n {
      affine.for %k = 0 to affine_map<(d0) -> (d0)>(%i) {
        %8 = affine.load %A[%i, %j] : !A
        %9 = affine.load %A[%i, %k] : !A
        %10 = affine.load %A[%k, %j] : !A
        %11 = arith.mulf %9, %10 : f64
        %12 = arith.subf %8, %11 : f64
        affine.store %12, %A[%i, %j] : !A
      }
    }
  }
  return
}
