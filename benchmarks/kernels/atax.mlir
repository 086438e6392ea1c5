// y = transpose(A) * (A * x).
//
// large: m=1900 n=2100
// small: m=54 n=60
!A = memref<?x?xf64> // m, n
!x = memref<?xf64> // n
!y = memref<?xf64> // n
!tmp = memref<?xf64> // m

func.func @atax(%m: index, %n: index, %A: !A, %x: !x, %y: !y, %tmp: !tmp) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %n {
    affine.store %c0, %y[%i] : !y
  }
  affine.for %i = 0 to %m {
    affine.store %c0, %tmp[%i] : !tmp
    affine.for %j = 0 to %n {
      %0 = affine.load %tmp[%i] : !tmp
      %1 = affine.load %A[%i, %j] : !A
      %2 = affine.load %x[%j] : !x
      %3 = arith.mulf %1, %2 : f64
      %4 = arith.addf %0, %3 : f64
      affine.store %4, %tmp[%i] : !tmp
    }
    affine.for %j = 0 to %n {
      %5 = affine.load %y[%j] : !y
      %6 = affine.load %A[%i, %j] : !A
      %7 = affine.load %tmp[%i] : !tmp
      %8 = arith.mulf %6, %7 : f64
      %9 = arith.addf %5, %8 : f64
      affine.store %9, %y[%j] : !y
    }
  }
  return
}
