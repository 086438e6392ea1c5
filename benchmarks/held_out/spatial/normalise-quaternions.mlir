// Scales each quaternion to unit length, in place.
//
// large: n=450000
// small: n=1800
// inputs: q=uniform(-1,1)
!q = memref<?x4xf32> // n, 4

func.func @normalise_quaternions(%n: index, %q: !q) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %i = 0 to %n {
    %sum_out = affine.for %k = 0 to 4 iter_args(%sum_in = %c0_f32) -> (f32) {
      %q_ik = affine.load %q[%i, %k] : !q
      %q_ik_2 = affine.load %q[%i, %k] : !q
      %product = arith.mulf %q_ik, %q_ik_2 : f32
      %sum_next = arith.addf %sum_in, %product : f32
      affine.yield %sum_next : f32
    }
    %root = math.sqrt %sum_out : f32
    %scale = arith.divf %c1_f32, %root : f32
    affine.for %k = 0 to 4 {
      %q_ik_3 = affine.load %q[%i, %k] : !q
      %q_new = arith.mulf %q_ik_3, %scale : f32
      affine.store %q_new, %q[%i, %k] : !q
    }
  }
  return
}
