// y = alpha * A * x + beta * B * x.
//
// large: n=1300
// small: n=42
// inputs: alpha=1.5 beta=1.2
!A = memref<?x?xf64> // n, n
!B = memref<?x?xf64> // n, n
!tmp = memref<?xf64> // n
!x = memref<?xf64> // n
!y = memref<?xf64> // n

func.func @gesummv(%n: index, %alpha: f64, %beta: f64, %A: !A, %B: !B, %tmp: !tmp, %x: !x, %y: !y) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %n {
    affine.store %c0, %tmp[%i] : !tmp
    affine.store %c0, %y[%i] : !y
    affine.for %j = 0 to %n {
      %0 = affine.load %A[%i, %j] : !A
      %1 = affine.load %x[%j] : !x
      %2 = arith.mulf %0, %1 : f64
      %3 = affine.load %tmp[%i] : !tmp
      %4 = arith.addf %2, %3 : f64
      affine.store %4, %tmp[%i] : !tmp
      %5 = affine.load %B[%i, %j] : !B
      %6 = affine.load %x[%j] : !x
      %7 = arith.mulf %5, %6 : f64
      %8 = affine.load %y[%i] : !y
      %9 = arith.addf %7, %8 : f64
      affine.store %9, %y[%i] : !y
    }
    %10 = affine.load %tmp[%i] : !tmp
    %11 = arith.mulf %alpha, %10 : f64
    %12 = affine.load %y[%i] : !y
    %13 = arith.mulf %beta, %12 : f64
    %14 = arith.addf %11, %13 : f64
    affine.store %14, %y[%i] : !y
  }
  return
}
