// Maxwell's equations on a staggered grid, driven along the first row.
//
// large: tmax=500 nx=1000 ny=1200
// small: tmax=20 nx=30 ny=40
!ex = memref<?x?xf64> // nx, ny
!ey = memref<?x?xf64> // nx, ny
!hz = memref<?x?xf64> // nx, ny
!source = memref<?xf64> // tmax

func.func @fdtd_2d(%tmax: index, %nx: index, %ny: index, %ex: !ex, %ey: !ey, %hz: !hz,
    %source: !source) {
  %c0_5 = arith.constant 0.5 : f64
  %c0_7 = arith.constant 0.7 : f64
  affine.for %t = 0 to %tmax {
    affine.for %j = 0 to %ny {
      %0 = affine.load %source[%t] : !source
      affine.store %0, %ey[0, %j] : !ey
    }
    affine.for %i = 1 to %nx {
      affine.for %j = 0 to %ny {
        %1 = affine.load %ey[%i, %j] : !ey
        %2 = affine.load %hz[%i, %j] : !hz
        %3 = affine.load %hz[%i - 1, %j] : !hz
        %4 = arith.subf %2, %3 : f64
        %5 = arith.mulf %c0_5, %4 : f64
        %6 = arith.subf %1, %5 : f64
        affine.store %6, %ey[%i, %j] : !ey
      }
    }
    affine.for %i = 0 to %nx {
      affine.for %j = 1 to %ny {
        %7 = affine.load %ex[%i, %j] : !ex
        %8 = affine.load %hz[%i, %j] : !hz
        %9 = affine.load %hz[%i, %j - 1] : !hz
        %10 = arith.subf %8, %9 : f64
        %11 = arith.mulf %c0_5, %10 : f64
        %12 = arith.subf %7, %11 : f64
        affine.store %12, %ex[%i, %j] : !ex
      }
    }
    affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%nx] {
      affine.for %j = 0 to affine_map<()[s0] -> (s0 - 1)>()[%ny] {
        %13 = affine.load %hz[%i, %j] : !hz
        %14 = affine.load %ex[%i, %j + 1] : !ex
        %15 = affine.load %ex[%i, %j] : !ex
        %16 = arith.subf %14, %15 : f64
        %17 = affine.load %ey[%i + 1, %j] : !ey
        %18 = arith.addf %16, %17 : f64
        %19 = affine.load %ey[%i, %j] : !ey
        %20 = arith.subf %18, %19 : f64
        %21 = arith.mulf %c0_7, %20 : f64
        %22 = arith.subf %13, %21 : f64
        affine.store %22, %hz[%i, %j] : !hz
      }
    }
  }
  return
}
