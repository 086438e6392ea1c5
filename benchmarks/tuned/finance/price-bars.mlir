// Open, high, low, close and mean price by volume of each bar, from interleaved ticks in cents.
//
// large: bars=200003 ticks=75
// small: bars=71 ticks=45
// inputs: tick=integers(1,30000)
!tick = memref<?x?x2xi32> // bars, ticks, 2
!bar = memref<?x4xi32> // bars, 4
!mean = memref<?xf64> // bars

func.func @price_bars(%bars: index, %ticks: index, %tick: !tick, %bar: !bar, %mean: !mean) {
  %c0 = arith.constant 0 : index
  affine.for %b = 0 to %bars {
    %high = affine.load %tick[%b, 0, 0] : !tick
    %high_2, %low, %volume, %turnover = affine.for %t = 0 to %ticks iter_args(%high_in = %high, %low_in = %high, %volume_in = %c0, %turnover_in = %c0) -> (i32, i32, index, index) {
      %price = affine.load %tick[%b, %t, 0] : !tick
      %size = affine.load %tick[%b, %t, 1] : !tick
      %high_3 = arith.maxsi %high_in, %price : i32
      %low_2 = arith.minsi %low_in, %price : i32
      %0 = arith.index_cast %size : i32 to index
      %volume_2 = arith.addi %volume_in, %0 : index
      %1 = arith.index_cast %price : i32 to index
      %2 = arith.index_cast %size : i32 to index
      %3 = arith.muli %1, %2 : index
      %turnover_2 = arith.addi %turnover_in, %3 : index
      affine.yield %high_3, %low_2, %volume_2, %turnover_2 : i32, i32, index, index
    }
    %4 = affine.load %tick[%b, 0, 0] : !tick
    affine.store %4, %bar[%b, 0] : !bar
    affine.store %high_2, %bar[%b, 1] : !bar
    affine.store %low, %bar[%b, 2] : !bar
    %5 = affine.load %tick[%b, symbol(%ticks) - 1, 0] : !tick
    affine.store %5, %bar[%b, 3] : !bar
    %6 = arith.index_cast %turnover : index to i64
    %7 = arith.sitofp %6 : i64 to f64
    %8 = arith.index_cast %volume : index to i64
    %9 = arith.sitofp %8 : i64 to f64
    %10 = arith.divf %7, %9 : f64
    affine.store %10, %mean[%b] : !mean
  }
  return
}
