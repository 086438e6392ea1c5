// A three-point average, stepping from A to B and back.
//
// large: tsteps=500 n=2000
// small: tsteps=40 n=400
!A = memref<?xf64> // n
!B = memref<?xf64> // n

func.func @jacobi_1d(%tsteps: index, %n: index, %A: !A, %B: !B) {
  %c0_33333 = arith.constant 0.33333 : f64
  affine.for %t = 0 to %tsteps {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      %0 = affine.load %A[%i - 1] : !A
      %1 = affine.load %A[%i] : !A
      %2 = arith.addf %0, %1 : f64
      %3 = affine.load %A[%i + 1] : !A
      %4 = arith.addf %2, %3 : f64
      %5 = arith.mulf %c0_33333, %4 : f64
      affine.store %5, %B[%i] : !B
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
      %6 = affine.load %B[%i - 1] : !B
      %7 = affine.load %B[%i] : !B
      %8 = arith.addf %6, %7 : f64
      %9 = affine.load %B[%i + 1] : !B
      %10 = arith.addf %8, %9 : f64
      %11 = arith.mulf %c0_33333, %10 : f64
      affine.store %11, %A[%i] : !A
    }
  }
  return
}
