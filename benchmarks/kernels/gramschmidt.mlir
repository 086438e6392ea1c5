// A = Q * R, by modified Gram-Schmidt.
//
// large: m=1000 n=1200
// small: m=40 n=30
!A = memref<?x?xf64> // m, n
!R = memref<?x?xf64> // n, n
!Q = memref<?x?xf64> // m, n

func.func @gramschmidt(%m: index, %n: index, %A: !A, %R: !R, %Q: !Q) {
  %c0 = arith.constant 0.0 : f64
  affine.for %k = 0 to %n {
    %norm_last = affine.for %i = 0 to %m iter_args(%norm = %c0) -> (f64) {
      %0 = affine.load %A[%i, %k] : !A
      %1 = arith.mulf %0, %0 : f64
      %norm_1 = arith.addf %norm, %1 : f64
      affine.yield %norm_1 : f64
    }
    %2 = math.sqrt %norm_last : f64
    affine.store %2, %R[%k, %k] : !R
    affine.for %i = 0 to %m {
      %3 = affine.load %A[%i, %k] : !A
      %4 = affine.load %R[%k, %k] : !R
      %5 = arith.divf %3, %4 : f64
      affine.store %5, %Q[%i, %k] : !Q
    }
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%k) to %n {
      affine.store %c0, %R[%k, %j] : !R
      affine.for %i = 0 to %m {
        %6 = affine.load %R[%k, %j] : !R
        %7 = affine.load %Q[%i, %k] : !Q
        %8 = affine.load %A[%i, %j] : !A
        %9 = arith.mulf %7, %8 : f64
        %10 = arith.addf %6, %9 : f64
        affine.store %10, %R[%k, %j] : !R
      }
      affine.for %i = 0 to %m {
        %11 = affine.load %A[%i, %j] : !A
        %12 = affine.load %Q[%i, %k] : !Q
        %13 = affine.load %R[%k, %j] : !R
        %14 = arith.mulf %12, %13 : f64
        %15 = arith.subf %11, %14 : f64
        affine.store %15, %A[%i, %j] : !A
      }
    }
  }
  return
}
