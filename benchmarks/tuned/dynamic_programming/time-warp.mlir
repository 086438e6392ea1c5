// Dynamic time warping of two sequences of 13 cepstral coefficients each.
//
// large: m=1801 n=2203
// small: m=61 n=83
// inputs: a=uniform(-1,1) b=uniform(-1,1)
!a = memref<?x13xf32> // m, 13
!b = memref<?x13xf32> // n, 13
!cost = memref<?x?xf32> // m + 1, n + 1

func.func @time_warp(%m: index, %n: index, %a: !a, %b: !b, %cost: !cost) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1e30_f32 = arith.constant 1.0e+30 : f32
  affine.store %c0_f32, %cost[0, 0] : !cost
  affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%m] {
    affine.store %c1e30_f32, %cost[%i, 0] : !cost
  }
  affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%n] {
    affine.store %c1e30_f32, %cost[0, %j] : !cost
  }
  affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%m] {
    affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%n] {
      %distance = affine.for %k = 0 to 13 iter_args(%distance_in = %c0_f32) -> (f32) {
        %0 = affine.load %a[%i - 1, %k] : !a
        %1 = affine.load %b[%j - 1, %k] : !b
        %gap = arith.subf %0, %1 : f32
        %2 = arith.mulf %gap, %gap : f32
        %distance_2 = arith.addf %distance_in, %2 : f32
        affine.yield %distance_2 : f32
      }
      %least = affine.load %cost[%i - 1, %j - 1] : !cost
      %3 = affine.load %cost[%i - 1, %j] : !cost
      %4 = arith.cmpf olt, %3, %least : f32
      %5 = affine.load %cost[%i - 1, %j] : !cost
      %least_2 = arith.select %4, %5, %least : f32
      %6 = affine.load %cost[%i, %j - 1] : !cost
      %7 = arith.cmpf olt, %6, %least_2 : f32
      %8 = affine.load %cost[%i, %j - 1] : !cost
      %least_3 = arith.select %7, %8, %least_2 : f32
      %9 = math.sqrt %distance : f32
      %10 = arith.addf %9, %least_3 : f32
      affine.store %10, %cost[%i, %j] : !cost
    }
  }
  return
}
