// Solves A * x = b: LU factors in place, then forward and back substitution.
//
// large: n=2000
// small: n=60
// inputs: A=spd
!A = memref<?x?xf64> // n, n
!b = memref<?xf64> // n
!x = memref<?xf64> // n
!y = memref<?xf64> // n

func.func @ludcmp(%n: index, %A: !A, %b: !b, %x: !x, %y: !y) {
  %w = memref.alloca() : memref<f64>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %0 = affine.load %A[%i, %j] : !A
      affine.store %0, %w[] : memref<f64>
      affine.for %k = 0 to affine_map<(d0) -> (d0)>(%j) {
        %1 = affine.load %w[] : memref<f64>
        %2 = affine.load %A[%i, %k] : !A
        %3 = affine.load %A[%k, %j] : !A
        %4 = arith.mulf %2, %3 : f64
        %5 = arith.subf %1, %4 : f64
        affine.store %5, %w[] : memref<f64>
      }
      %6 = affine.load %w[] : memref<f64>
      %7 = affine.load %A[%j, %j] : !A
      %8 = arith.divf %6, %7 : f64
      affine.store %8, %A[%i, %j] : !A
    }
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to %n {
      %9 = affine.load %A[%i, %j] : !A
      affine.store %9, %w[] : memref<f64>
      affine.for %k = 0 to affine_map<(d0) -> (d0)>(%i) {
        %10 = affine.load %w[] : memref<f64>
        %11 = affine.load %A[%i, %k] : !A
        %12 = affine.load %A[%k, %j] : !A
        %13 = arith.mulf %11, %12 : f64
        %14 = arith.subf %10, %13 : f64
        affine.store %14, %w[] : memref<f64>
      }
      %15 = affine.load %w[] : memref<f64>
      affine.store %15, %A[%i, %j] : !A
    }
  }
  affine.for %i = 0 to %n {
    %16 = affine.load %b[%i] : !b
    affine.store %16, %w[] : memref<f64>
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %17 = affine.load %w[] : memref<f64>
      %18 = affine.load %A[%i, %j] : !A
      %19 = affine.load %y[%j] : !y
      %20 = arith.mulf %18, %19 : f64
      %21 = arith.subf %17, %20 : f64
      affine.store %21, %w[] : memref<f64>
    }
    %22 = affine.load %w[] : memref<f64>
    affine.store %22, %y[%i] : !y
  }
  affine.for %i_up = 0 to %n {
    %i = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%i_up)[%n]
    %23 = affine.load %y[%i] : !y
    affine.store %23, %w[] : memref<f64>
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %n {
      %24 = affine.load %w[] : memref<f64>
      %25 = affine.load %A[%i, %j] : !A
      %26 = affine.load %x[%j] : !x
      %27 = arith.mulf %25, %26 : f64
      %28 = arith.subf %24, %27 : f64
      affine.store %28, %w[] : memref<f64>
    }
    %29 = affine.load %w[] : memref<f64>
    %30 = affine.load %A[%i, %i] : !A
    %31 = arith.divf %29, %30 : f64
    affine.store %31, %x[%i] : !x
  }
  return
}
