// Interleaved 16-bit stereo, low-pass filtered in Q15 and decimated by three.
//
// large: frames=960007 taps=47
// small: frames=1801 taps=23
// inputs: in=integers(-32768,32768) filter=integers(-1200,1200)
!in = memref<?x2xi16> // 3 * frames + taps, 2
!filter = memref<?xi16> // taps
!out = memref<?x2xi16> // frames, 2

func.func @decimate(%frames: index, %taps: index, %in: !in, %filter: !filter, %out: !out) {
  %c16384_i32 = arith.constant 16384 : i32
  %c15_i32 = arith.constant 15 : i32
  %cm32768_i32 = arith.constant -32768 : i32
  %c32767_i32 = arith.constant 32767 : i32
  affine.for %n = 0 to %frames {
    affine.for %side = 0 to 2 {
      %sum = affine.for %t = 0 to %taps iter_args(%sum_in = %c16384_i32) -> (i32) {
        %0 = affine.load %filter[%t] : !filter
        %1 = affine.load %in[%n * 3 + symbol(%taps) - %t - 1, %side] : !in
        %2 = arith.extsi %0 : i16 to i32
        %3 = arith.extsi %1 : i16 to i32
        %4 = arith.muli %2, %3 : i32
        %sum_2 = arith.addi %sum_in, %4 : i32
        affine.yield %sum_2 : i32
      }
      %5 = arith.shrsi %sum, %c15_i32 : i32
      %6 = arith.maxsi %5, %cm32768_i32 : i32
      %7 = arith.minsi %6, %c32767_i32 : i32
      %8 = arith.trunci %7 : i32 to i16
      affine.store %8, %out[%n, %side] : !out
    }
  }
  return
}
