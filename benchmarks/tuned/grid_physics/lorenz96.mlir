// An ensemble of Lorenz-96 atmospheres on a ring, advanced by the midpoint rule.
//
// large: members=51 steps=1501 sites=397
// small: members=13 steps=21 sites=203
// inputs: dt=0.005 forcing=8.0 x=uniform(-4,8)
!x = memref<?x?xf64> // members, sites + 3
!mid = memref<?xf64> // sites + 3

func.func @lorenz96(%members: index, %steps: index, %sites: index, %dt: f64, %forcing: f64, %x: !x,
    %mid: !mid) {
  %c0_5_f64 = arith.constant 0.5 : f64
  affine.for %m = 0 to %members {
    affine.for %t = 0 to %steps {
      %0 = affine.load %x[%m, symbol(%sites)] : !x
      affine.store %0, %x[%m, 0] : !x
      %1 = affine.load %x[%m, symbol(%sites) + 1] : !x
      affine.store %1, %x[%m, 1] : !x
      %2 = affine.load %x[%m, 2] : !x
      affine.store %2, %x[%m, symbol(%sites) + 2] : !x
      affine.for %i = 2 to affine_map<()[s0] -> (s0 + 2)>()[%sites] {
        %3 = affine.load %x[%m, %i + 1] : !x
        %4 = affine.load %x[%m, %i - 2] : !x
        %5 = arith.subf %3, %4 : f64
        %6 = affine.load %x[%m, %i - 1] : !x
        %7 = arith.mulf %5, %6 : f64
        %8 = affine.load %x[%m, %i] : !x
        %9 = arith.subf %7, %8 : f64
        %slope = arith.addf %9, %forcing : f64
        %10 = affine.load %x[%m, %i] : !x
        %11 = arith.mulf %c0_5_f64, %dt : f64
        %12 = arith.mulf %11, %slope : f64
        %13 = arith.addf %10, %12 : f64
        affine.store %13, %mid[%i] : !mid
      }
      %14 = affine.load %mid[symbol(%sites)] : !mid
      affine.store %14, %mid[0] : !mid
      %15 = affine.load %mid[symbol(%sites) + 1] : !mid
      affine.store %15, %mid[1] : !mid
      %16 = affine.load %mid[2] : !mid
      affine.store %16, %mid[symbol(%sites) + 2] : !mid
      affine.for %i = 2 to affine_map<()[s0] -> (s0 + 2)>()[%sites] {
        %17 = affine.load %mid[%i + 1] : !mid
        %18 = affine.load %mid[%i - 2] : !mid
        %19 = arith.subf %17, %18 : f64
        %20 = affine.load %mid[%i - 1] : !mid
        %21 = arith.mulf %19, %20 : f64
        %22 = affine.load %mid[%i] : !mid
        %23 = arith.subf %21, %22 : f64
        %24 = arith.addf %23, %forcing : f64
        %25 = arith.mulf %dt, %24 : f64
        %26 = affine.load %x[%m, %i] : !x
        %27 = arith.addf %26, %25 : f64
        affine.store %27, %x[%m, %i] : !x
      }
    }
  }
  return
}
