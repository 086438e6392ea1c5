// Smoluchowski's coagulation equation: clusters of each size form from pairs and merge into larger.
//
// large: sizes=601 steps=51
// small: sizes=83 steps=3
// inputs: dt=0.0001
!rate = memref<?x?xf32> // sizes, sizes
!count = memref<?xf32> // sizes
!change = memref<?xf32> // sizes

func.func @coagulation(%sizes: index, %steps: index, %dt: f32, %rate: !rate, %count: !count,
    %change: !change) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %t = 0 to %steps {
    affine.for %k = 0 to %sizes {
      %gain = affine.for %i = 0 to affine_map<(d0) -> (d0)>(%k) iter_args(%gain_in = %c0_f32) -> (f32) {
        %0 = affine.load %rate[%i, %k - 1 - %i] : !rate
        %1 = affine.load %count[%i] : !count
        %2 = arith.mulf %0, %1 : f32
        %3 = affine.load %count[%k - 1 - %i] : !count
        %4 = arith.mulf %2, %3 : f32
        %gain_2 = arith.addf %gain_in, %4 : f32
        affine.yield %gain_2 : f32
      }
      %loss = affine.for %j = 0 to %sizes iter_args(%loss_in = %c0_f32) -> (f32) {
        %5 = affine.load %rate[%k, %j] : !rate
        %6 = affine.load %count[%j] : !count
        %7 = arith.mulf %5, %6 : f32
        %loss_2 = arith.addf %loss_in, %7 : f32
        affine.yield %loss_2 : f32
      }
      %8 = arith.mulf %c0_5_f32, %gain : f32
      %9 = affine.load %count[%k] : !count
      %10 = arith.mulf %9, %loss : f32
      %11 = arith.subf %8, %10 : f32
      affine.store %11, %change[%k] : !change
    }
    affine.for %k = 0 to %sizes {
      %12 = affine.load %change[%k] : !change
      %13 = arith.mulf %dt, %12 : f32
      %14 = affine.load %count[%k] : !count
      %15 = arith.addf %14, %13 : f32
      affine.store %15, %count[%k] : !count
    }
  }
  return
}
