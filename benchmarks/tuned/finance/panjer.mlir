// Panjer's recursion: the distribution of each insurance line's total claims, under Poisson counts.
//
// large: lines=21 amounts=2001
// small: lines=7 amounts=251
// inputs: rate=uniform(2,10) severity=uniform(0,2/amounts)
!rate = memref<?xf64> // lines
!severity = memref<?x?xf64> // lines, amounts
!total = memref<?x?xf64> // lines, amounts

func.func @panjer(%lines: index, %amounts: index, %rate: !rate, %severity: !severity,
    %total: !total) {
  %c1_f64 = arith.constant 1.0 : f64
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %l = 0 to %lines {
    %0 = affine.load %rate[%l] : !rate
    %1 = affine.load %severity[%l, 0] : !severity
    %2 = arith.subf %1, %c1_f64 : f64
    %3 = arith.mulf %0, %2 : f64
    %4 = math.exp %3 : f64
    affine.store %4, %total[%l, 0] : !total
    affine.for %s = 1 to %amounts {
      %sum = affine.for %k = 1 to affine_map<(d0) -> (d0 + 1)>(%s) iter_args(%sum_in = %c0_f64) -> (f64) {
        %5 = affine.load %severity[%l, %k] : !severity
        %6 = arith.index_cast %k : index to i64
        %7 = arith.sitofp %6 : i64 to f64
        %8 = arith.mulf %7, %5 : f64
        %9 = affine.load %total[%l, %s - %k] : !total
        %10 = arith.mulf %8, %9 : f64
        %sum_2 = arith.addf %sum_in, %10 : f64
        affine.yield %sum_2 : f64
      }
      %11 = affine.load %rate[%l] : !rate
      %12 = arith.index_cast %s : index to i64
      %13 = arith.sitofp %12 : i64 to f64
      %14 = arith.divf %11, %13 : f64
      %15 = arith.mulf %14, %sum : f64
      affine.store %15, %total[%l, %s] : !total
    }
  }
  return
}
