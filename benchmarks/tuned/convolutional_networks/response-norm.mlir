// Local response normalisation, channels first: each value against its five nearest channels.
//
// large: batch=19 channels=95 pixels=3025
// small: batch=3 channels=23 pixels=49
// inputs: alpha=0.02 x=uniform(0,4)
!x = memref<?x?x?xf32> // batch, channels, pixels
!y = memref<?x?x?xf32> // batch, channels, pixels

func.func @response_norm(%batch: index, %channels: index, %pixels: index, %alpha: f32, %x: !x,
    %y: !y) {
  %c0_f32 = arith.constant 0.0 : f32
  %c2_f32 = arith.constant 2.0 : f32
  affine.for %n = 0 to %batch {
    affine.for %c = 0 to %channels {
      affine.for %p = 0 to %pixels {
        %squares = affine.for %k = max affine_map<(d0) -> (0, d0 - 2)>(%c) to min affine_map<(d0)[s0] -> (s0, d0 + 3)>(%c)[%channels] iter_args(%squares_in = %c0_f32) -> (f32) {
          %0 = affine.load %x[%n, %k, %p] : !x
          %1 = affine.load %x[%n, %k, %p] : !x
          %2 = arith.mulf %0, %1 : f32
          %squares_2 = arith.addf %squares_in, %2 : f32
          affine.yield %squares_2 : f32
        }
        %3 = arith.mulf %alpha, %squares : f32
        %4 = arith.addf %c2_f32, %3 : f32
        %root = math.sqrt %4 : f32
        %5 = affine.load %x[%n, %c, %p] : !x
        %6 = math.sqrt %root : f32
        %7 = arith.mulf %root, %6 : f32
        %8 = arith.divf %5, %7 : f32
        affine.store %8, %y[%n, %c, %p] : !y
      }
    }
  }
  return
}
