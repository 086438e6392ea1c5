// The gradient of a leaky ReLU.
//
// large: n=1605632
// small: n=2500
// inputs: slope=0.01 x=uniform(-1,1) upstream=uniform(-1,1)
!x = memref<?xf32> // n
!upstream = memref<?xf32> // n
!gradient = memref<?xf32> // n

func.func @relu_backward(%n: index, %slope: f32, %x: !x, %upstream: !upstream,
    %gradient: !gradient) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    %x_i = affine.load %x[%i] : !x
    %is_greater = arith.cmpf ogt, %x_i, %c0_f32 : f32
    %selected = scf.if %is_greater -> (f32) {
      %upstream_i = affine.load %upstream[%i] : !upstream
      scf.yield %upstream_i : f32
    } else {
      %upstream_i_2 = affine.load %upstream[%i] : !upstream
      %product = arith.mulf %slope, %upstream_i_2 : f32
      scf.yield %product : f32
    }
    affine.store %selected, %gradient[%i] : !gradient
  }
  return
}
