// The best split of a series into constant pieces: the least squared error for each count of them.
//
// large: n=2003 pieces=21
// small: n=151 pieces=11
// inputs: least=0
!x = memref<?xf64> // n
!sum = memref<?xf64> // n + 1
!squares = memref<?xf64> // n + 1
!least = memref<?x?xf64> // pieces, n + 1

func.func @segmentation(%n: index, %pieces: index, %x: !x, %sum: !sum, %squares: !squares,
    %least: !least) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1e300_f64 = arith.constant 1.0e+300 : f64
  affine.store %c0_f64, %sum[0] : !sum
  affine.store %c0_f64, %squares[0] : !squares
  affine.for %i = 0 to %n {
    %0 = affine.load %sum[%i] : !sum
    %1 = affine.load %x[%i] : !x
    %2 = arith.addf %0, %1 : f64
    affine.store %2, %sum[%i + 1] : !sum
    %3 = affine.load %squares[%i] : !squares
    %4 = affine.load %x[%i] : !x
    %5 = affine.load %x[%i] : !x
    %6 = arith.mulf %4, %5 : f64
    %7 = arith.addf %3, %6 : f64
    affine.store %7, %squares[%i + 1] : !squares
  }
  affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%n] {
    %8 = affine.load %squares[%j] : !squares
    %9 = affine.load %sum[%j] : !sum
    %10 = affine.load %sum[%j] : !sum
    %11 = arith.mulf %9, %10 : f64
    %12 = arith.index_cast %j : index to i64
    %13 = arith.sitofp %12 : i64 to f64
    %14 = arith.divf %11, %13 : f64
    %15 = arith.subf %8, %14 : f64
    affine.store %15, %least[0, %j] : !least
  }
  affine.for %p = 1 to %pieces {
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%p) to affine_map<()[s0] -> (s0 + 1)>()[%n] {
      %best = affine.for %i = affine_map<(d0) -> (d0)>(%p) to affine_map<(d0) -> (d0)>(%j) iter_args(%best_in = %c1e300_f64) -> (f64) {
        %16 = affine.load %sum[%j] : !sum
        %17 = affine.load %sum[%i] : !sum
        %total = arith.subf %16, %17 : f64
        %18 = affine.load %squares[%j] : !squares
        %19 = affine.load %squares[%i] : !squares
        %20 = arith.subf %18, %19 : f64
        %21 = arith.mulf %total, %total : f64
        %22 = arith.subi %j, %i : index
        %23 = arith.index_cast %22 : index to i64
        %24 = arith.sitofp %23 : i64 to f64
        %25 = arith.divf %21, %24 : f64
        %error = arith.subf %20, %25 : f64
        %26 = affine.load %least[%p - 1, %i] : !least
        %27 = arith.addf %26, %error : f64
        %28 = arith.cmpf olt, %best_in, %27 : f64
        %best_2 = arith.select %28, %best_in, %27 : f64
        affine.yield %best_2 : f64
      }
      affine.store %best, %least[%p, %j] : !least
    }
  }
  return
}
