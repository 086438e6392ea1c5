// x1 += A * y1 and x2 += transpose(A) * y2.
//
// large: n=2000
// small: n=60
!x1 = memref<?xf64> // n
!x2 = memref<?xf64> // n
!y1 = memref<?xf64> // n
!y2 = memref<?xf64> // n
!A = memref<?x?xf64> // n, n

func.func @mvt(%n: index, %x1: !x1, %x2: !x2, %y1: !y1, %y2: !y2, %A: !A) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %0 = affine.load %x1[%i] : !x1
      %1 = affine.load %A[%i, %j] : !A
      %2 = affine.load %y1[%j] : !y1
      %3 = arith.mulf %1, %2 : f64
      %4 = arith.addf %0, %3 : f64
      affine.store %4, %x1[%i] : !x1
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %5 = affine.load %x2[%i] : !x2
      %6 = affine.load %A[%j, %i] : !A
      %7 = affine.load %y2[%j] : !y2
      %8 = arith.mulf %6, %7 : f64
      %9 = arith.addf %5, %8 : f64
      affine.store %9, %x2[%i] : !x2
    }
  }
  return
}
