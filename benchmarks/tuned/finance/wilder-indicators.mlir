// Wilder's average true range and relative strength, from interleaved open, high, low and close.
//
// large: assets=1501 days=2519
// small: assets=5 days=251
// inputs: bar=uniform(95,105)
!bar = memref<?x?x4xf32> // assets, days + 1, 4
!range = memref<?x?xf32> // assets, days
!strength = memref<?x?xf32> // assets, days

func.func @wilder_indicators(%assets: index, %days: index, %bar: !bar, %range: !range,
    %strength: !strength) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_001_f32 = arith.constant 0.001 : f32
  %c13_f32 = arith.constant 13.0 : f32
  %c14_f32 = arith.constant 14.0 : f32
  %c100_f32 = arith.constant 100.0 : f32
  affine.for %a = 0 to %assets {
    %average, %gain, %loss = affine.for %d = 0 to %days iter_args(%average_in = %c0_f32, %gain_in = %c0_001_f32, %loss_in = %c0_001_f32) -> (f32, f32, f32) {
      %before = affine.load %bar[%a, %d, 3] : !bar
      %high = affine.load %bar[%a, %d + 1, 1] : !bar
      %low = affine.load %bar[%a, %d + 1, 2] : !bar
      %0 = affine.load %bar[%a, %d + 1, 3] : !bar
      %change = arith.subf %0, %before : f32
      %1 = arith.subf %high, %low : f32
      %2 = arith.subf %high, %before : f32
      %3 = math.absf %2 : f32
      %4 = arith.subf %low, %before : f32
      %5 = math.absf %4 : f32
      %6 = arith.cmpf ogt, %3, %5 : f32
      %7 = arith.select %6, %3, %5 : f32
      %8 = arith.cmpf ogt, %1, %7 : f32
      %reach = arith.select %8, %1, %7 : f32
      %9 = arith.mulf %c13_f32, %average_in : f32
      %10 = arith.addf %9, %reach : f32
      %average_2 = arith.divf %10, %c14_f32 : f32
      %11 = arith.mulf %c13_f32, %gain_in : f32
      %12 = arith.cmpf ogt, %change, %c0_f32 : f32
      %13 = arith.select %12, %change, %c0_f32 : f32
      %14 = arith.addf %11, %13 : f32
      %gain_2 = arith.divf %14, %c14_f32 : f32
      %15 = arith.mulf %c13_f32, %loss_in : f32
      %16 = arith.negf %change : f32
      %17 = arith.cmpf ogt, %16, %c0_f32 : f32
      %18 = arith.select %17, %16, %c0_f32 : f32
      %19 = arith.addf %15, %18 : f32
      %loss_2 = arith.divf %19, %c14_f32 : f32
      affine.store %average_2, %range[%a, %d] : !range
      %20 = arith.mulf %c100_f32, %gain_2 : f32
      %21 = arith.addf %gain_2, %loss_2 : f32
      %22 = arith.divf %20, %21 : f32
      affine.store %22, %strength[%a, %d] : !strength
      affine.yield %average_2, %gain_2, %loss_2 : f32, f32, f32
    }
  }
  return
}
