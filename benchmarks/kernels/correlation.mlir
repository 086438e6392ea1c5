// Pearson's correlation between the m columns of data.
//
// large: m=1200 n=1400
// small: m=38 n=44
// inputs: count=n
!data = memref<?x?xf64> // n, m
!corr = memref<?x?xf64> // m, m
!mean = memref<?xf64> // m
!stddev = memref<?xf64> // m

func.func @correlation(%m: index, %n: index, %count: f64, %data: !data, %corr: !corr, %mean: !mean,
    %stddev: !stddev) {
  %c0 = arith.constant 0.0 : f64
  %c0_1 = arith.constant 0.1 : f64
  %c1 = arith.constant 1.0 : f64
  affine.for %j = 0 to %m {
    affine.store %c0, %mean[%j] : !mean
    affine.for %i = 0 to %n {
      %0 = affine.load %mean[%j] : !mean
      %1 = affine.load %data[%i, %j] : !data
      %2 = arith.addf %0, %1 : f64
      affine.store %2, %mean[%j] : !mean
    }
    %3 = affine.load %mean[%j] : !mean
    %4 = arith.divf %3, %count : f64
    affine.store %4, %mean[%j] : !mean
  }
  affine.for %j = 0 to %m {
    affine.store %c0, %stddev[%j] : !stddev
    affine.for %i = 0 to %n {
      %5 = affine.load %stddev[%j] : !stddev
      %6 = affine.load %data[%i, %j] : !data
      %7 = affine.load %mean[%j] : !mean
      %8 = arith.subf %6, %7 : f64
      %9 = arith.mulf %8, %8 : f64
      %10 = arith.addf %5, %9 : f64
      affine.store %10, %stddev[%j] : !stddev
    }
    %11 = affine.load %stddev[%j] : !stddev
    %12 = arith.divf %11, %count : f64
    affine.store %12, %stddev[%j] : !stddev
    %13 = affine.load %stddev[%j] : !stddev
    %14 = math.sqrt %13 : f64
    affine.store %14, %stddev[%j] : !stddev
    %15 = affine.load %stddev[%j] : !stddev
    %16 = arith.cmpf ole, %15, %c0_1 : f64
    %17 = arith.select %16, %c1, %15 : f64
    affine.store %17, %stddev[%j] : !stddev
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %18 = affine.load %data[%i, %j] : !data
      %19 = affine.load %mean[%j] : !mean
      %20 = arith.subf %18, %19 : f64
      affine.store %20, %data[%i, %j] : !data
      %21 = affine.load %data[%i, %j] : !data
      %22 = math.sqrt %count : f64
      %23 = affine.load %stddev[%j] : !stddev
      %24 = arith.mulf %22, %23 : f64
      %25 = arith.divf %21, %24 : f64
      affine.store %25, %data[%i, %j] : !data
    }
  }
  affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%m] {
    affine.store %c1, %corr[%i, %i] : !corr
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %m {
      affine.store %c0, %corr[%i, %j] : !corr
      affine.for %k = 0 to %n {
        %26 = affine.load %corr[%i, %j] : !corr
        %27 = affine.load %data[%k, %i] : !data
        %28 = affine.load %data[%k, %j] : !data
        %29 = arith.mulf %27, %28 : f64
        %30 = arith.addf %26, %29 : f64
        affine.store %30, %corr[%i, %j] : !corr
      }
      %31 = affine.load %corr[%i, %j] : !corr
      affine.store %31, %corr[%j, %i] : !corr
    }
  }
  affine.store %c1, %corr[symbol(%m) - 1, symbol(%m) - 1] : !corr
  return
}
