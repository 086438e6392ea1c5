// A cell-averaging CFAR radar detector: each cell against the noise beyond its two guard cells.
//
// large: pulses=511 cells=4001 training=15
// small: pulses=13 cells=401 training=9
// inputs: factor=1.8
!power = memref<?x?xf32> // pulses, cells + 2 * training + 4
!hit = memref<?x?xi8> // pulses, cells
!hits = memref<?xi32> // pulses

func.func @cfar(%pulses: index, %cells: index, %training: index, %factor: f32, %power: !power,
    %hit: !hit, %hits: !hits) {
  %c0_i32 = arith.constant 0 : i32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %p = 0 to %pulses {
    %count = affine.for %c = 0 to %cells iter_args(%count_in = %c0_i32) -> (i32) {
      %before, %after = affine.for %k = 0 to %training iter_args(%before_in = %c0_f32, %after_in = %c0_f32) -> (f32, f32) {
        %0 = affine.load %power[%p, %c + %k] : !power
        %before_2 = arith.addf %before_in, %0 : f32
        %1 = affine.load %power[%p, %c + symbol(%training) + 5 + %k] : !power
        %after_2 = arith.addf %after_in, %1 : f32
        affine.yield %before_2, %after_2 : f32, f32
      }
      %2 = affine.load %power[%p, %c + symbol(%training) + 2] : !power
      %3 = arith.cmpf ogt, %before, %after : f32
      %4 = arith.select %3, %before, %after : f32
      %5 = arith.mulf %factor, %4 : f32
      %6 = arith.index_cast %training : index to i64
      %7 = arith.sitofp %6 : i64 to f32
      %8 = arith.divf %5, %7 : f32
      %found = arith.cmpf ogt, %2, %8 : f32
      %found_2 = arith.extui %found : i1 to i32
      %9 = arith.trunci %found_2 : i32 to i8
      affine.store %9, %hit[%p, %c] : !hit
      %count_2 = arith.addi %count_in, %found_2 : i32
      affine.yield %count_2 : i32
    }
    affine.store %count, %hits[%p] : !hits
  }
  return
}
