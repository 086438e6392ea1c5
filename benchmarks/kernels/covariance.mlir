// The sample covariance between the m columns of data.
//
// large: m=1200 n=1400
// small: m=38 n=44
// inputs: count=n
!data = memref<?x?xf64> // n, m
!cov = memref<?x?xf64> // m, m
!mean = memref<?xf64> // m

func.func @covariance(%m: index, %n: index, %count: f64, %data: !data, %cov: !cov, %mean: !mean) {
  %c0 = arith.constant 0.0 : f64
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
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %5 = affine.load %data[%i, %j] : !data
      %6 = affine.load %mean[%j] : !mean
      %7 = arith.subf %5, %6 : f64
      affine.store %7, %data[%i, %j] : !data
    }
  }
  affine.for %i = 0 to %m {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to %m {
      affine.store %c0, %cov[%i, %j] : !cov
      affine.for %k = 0 to %n {
        %8 = affine.load %cov[%i, %j] : !cov
        %9 = affine.load %data[%k, %i] : !data
        %10 = affine.load %data[%k, %j] : !data
        %11 = arith.mulf %9, %10 : f64
        %12 = arith.addf %8, %11 : f64
        affine.store %12, %cov[%i, %j] : !cov
      }
      %13 = affine.load %cov[%i, %j] : !cov
      %14 = arith.subf %count, %c1 : f64
      %15 = arith.divf %13, %14 : f64
      affine.store %15, %cov[%i, %j] : !cov
      %16 = affine.load %cov[%i, %j] : !cov
      affine.store %16, %cov[%j, %i] : !cov
    }
  }
  return
}
