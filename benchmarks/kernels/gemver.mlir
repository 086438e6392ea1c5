// A rank-two update of A, then products with its transpose and with itself.
//
// large: n=2000
// small: n=56
// inputs: alpha=1.5 beta=1.2
!A = memref<?x?xf64> // n, n
!u1 = memref<?xf64> // n
!v1 = memref<?xf64> // n
!u2 = memref<?xf64> // n
!v2 = memref<?xf64> // n
!w = memref<?xf64> // n
!x = memref<?xf64> // n
!y = memref<?xf64> // n
!z = memref<?xf64> // n

func.func @gemver(%n: index, %alpha: f64, %beta: f64, %A: !A, %u1: !u1, %v1: !v1, %u2: !u2,
    %v2: !v2, %w: !w, %x: !x, %y: !y, %z: !z) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %0 = affine.load %A[%i, %j] : !A
      %1 = affine.load %u1[%i] : !u1
      %2 = affine.load %v1[%j] : !v1
      %3 = arith.mulf %1, %2 : f64
      %4 = arith.addf %0, %3 : f64
      %5 = affine.load %u2[%i] : !u2
      %6 = affine.load %v2[%j] : !v2
      %7 = arith.mulf %5, %6 : f64
      %8 = arith.addf %4, %7 : f64
      affine.store %8, %A[%i, %j] : !A
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %9 = affine.load %x[%i] : !x
      %10 = affine.load %A[%j, %i] : !A
      %11 = arith.mulf %beta, %10 : f64
      %12 = affine.load %y[%j] : !y
      %13 = arith.mulf %11, %12 : f64
      %14 = arith.addf %9, %13 : f64
      affine.store %14, %x[%i] : !x
    }
  }
  affine.for %i = 0 to %n {
    %15 = affine.load %x[%i] : !x
    %16 = affine.load %z[%i] : !z
    %17 = arith.addf %15, %16 : f64
    affine.store %17, %x[%i] : !x
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %18 = affine.load %w[%i] : !w
      %19 = affine.load %A[%i, %j] : !A
      %20 = arith.mulf %alpha, %19 : f64
      %21 = affine.load %x[%j] : !x
      %22 = arith.mulf %20, %21 : f64
      %23 = arith.addf %18, %22 : f64
      affine.store %23, %w[%i] : !w
    }
  }
  return
}
