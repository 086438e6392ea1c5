// Scales a gradient down if its Euclidean norm exceeds a limit.
//
// large: n=3145739
// small: n=7001
// inputs: limit=1 gradient=uniform(-1,1)
!gradient = memref<?xf32> // n

func.func @clip_gradient(%n: index, %limit: f32, %gradient: !gradient) {
  %c0_f64 = arith.constant 0.0 : f64
  %squares_out = affine.for %i = 0 to %n iter_args(%squares_in = %c0_f64) -> (f64) {
    %gradient_i = affine.load %gradient[%i] : !gradient
    %gradient_i_2 = affine.load %gradient[%i] : !gradient
    %product = arith.mulf %gradient_i, %gradient_i_2 : f32
    %product_f64 = arith.extf %product : f32 to f64
    %squares_next = arith.addf %squares_in, %product_f64 : f64
    affine.yield %squares_next : f64
  }
  %root = math.sqrt %squares_out : f64
  %norm = arith.truncf %root : f64 to f32
  %is_greater = arith.cmpf ogt, %norm, %limit : f32
  scf.if %is_greater {
    %scale = arith.divf %limit, %norm : f32
    affine.for %i = 0 to %n {
      %gradient_i_3 = affine.load %gradient[%i] : !gradient
      %gradient_new = arith.mulf %gradient_i_3, %scale : f32
      affine.store %gradient_new, %gradient[%i] : !gradient
    }
  }
  return
}
