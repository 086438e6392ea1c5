// Durbin's recursion for the Toeplitz system of the autocorrelations r.
//
// large: n=2000
// small: n=400
// inputs: r=decaying
!r = memref<?xf64> // n
!y = memref<?xf64> // n
!z = memref<?xf64> // n

func.func @durbin(%n: index, %r: !r, %y: !y, %z: !z) {
  %beta = memref.alloca() : memref<f64>
  %c1 = arith.constant 1.0 : f64
  %alpha = memref.alloca() : memref<f64>
  %c0 = arith.constant 0.0 : f64
  %0 = affine.load %r[0] : !r
  %1 = arith.negf %0 : f64
  affine.store %1, %y[0] : !y
  affine.store %c1, %beta[] : memref<f64>
  %2 = affine.load %r[0] : !r
  %3 = arith.negf %2 : f64
  affine.store %3, %alpha[] : memref<f64>
  affine.for %k = 1 to %n {
    %4 = affine.load %alpha[] : memref<f64>
    %5 = arith.mulf %4, %4 : f64
    %6 = arith.subf %c1, %5 : f64
    %7 = affine.load %beta[] : memref<f64>
    %8 = arith.mulf %6, %7 : f64
    affine.store %8, %beta[] : memref<f64>
    %sum_last = affine.for %i = 0 to affine_map<(d0) -> (d0)>(%k) iter_args(%sum = %c0) -> (f64) {
      %9 = affine.load %r[%k - %i - 1] : !r
      %10 = affine.load %y[%i] : !y
      %11 = arith.mulf %9, %10 : f64
      %sum_1 = arith.addf %sum, %11 : f64
      affine.yield %sum_1 : f64
    }
    %12 = affine.load %r[%k] : !r
    %13 = arith.addf %12, %sum_last : f64
    %14 = arith.negf %13 : f64
    %15 = affine.load %beta[] : memref<f64>
    %16 = arith.divf %14, %15 : f64
    affine.store %16, %alpha[] : memref<f64>
    affine.for %i = 0 to affine_map<(d0) -> (d0)>(%k) {
      %17 = affine.load %y[%i] : !y
      %18 = affine.load %alpha[] : memref<f64>
      %19 = affine.load %y[%k - %i - 1] : !y
      %20 = arith.mulf %18, %19 : f64
      %21 = arith.addf %17, %20 : f64
      affine.store %21, %z[%i] : !z
    }
    affine.for %i = 0 to affine_map<(d0) -> (d0)>(%k) {
      %22 = affine.load %z[%i] : !z
      affine.store %22, %y[%i] : !y
    }
    %23 = affine.load %alpha[] : memref<f64>
    affine.store %23, %y[%k] : !y
  }
  return
}
