// Generalised advantage estimates of a rollout, from its last step to its first.
//
// large: steps=1024 environments=600
// small: steps=64 environments=30
// inputs: discount=0.99 decay=0.95 done=integers(0,2)
!reward = memref<?x?xf32> // steps, environments
!value = memref<?x?xf32> // steps + 1, environments
!done = memref<?x?xi8> // steps, environments
!advantage = memref<?x?xf32> // steps, environments

func.func @advantage_estimates(%steps: index, %environments: index, %discount: f32, %decay: f32,
    %reward: !reward, %value: !value, %done: !done, %advantage: !advantage) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_i32 = arith.constant 1 : i32
  affine.for %e = 0 to %environments {
    %estimate_out = affine.for %t_reversed = 0 to %steps
        iter_args(%estimate_in = %c0_f32) -> (f32) {
      %t = affine.apply affine_map<(t_reversed)[steps]
          -> (steps - t_reversed - 1)>(%t_reversed)[%steps]
      %done_te = affine.load %done[%t, %e] : !done
      %done_te_i32 = arith.extui %done_te : i8 to i32
      %difference = arith.subi %c1_i32, %done_te_i32 overflow<nsw> : i32
      %difference_f32 = arith.sitofp %difference : i32 to f32
      %factor = arith.mulf %discount, %difference_f32 : f32
      %reward_te = affine.load %reward[%t, %e] : !reward
      %value_value = affine.load %value[%t + 1, %e] : !value
      %product = arith.mulf %factor, %value_value : f32
      %sum = arith.addf %reward_te, %product : f32
      %value_te = affine.load %value[%t, %e] : !value
      %delta = arith.subf %sum, %value_te : f32
      %product_2 = arith.mulf %factor, %decay : f32
      %product_3 = arith.mulf %product_2, %estimate_in : f32
      %estimate_next = arith.addf %delta, %product_3 : f32
      affine.store %estimate_next, %advantage[%t, %e] : !advantage
      affine.yield %estimate_next : f32
    }
  }
  return
}
