// Value iteration for a Markov decision process, with the best action of each state.
//
// large: sweeps=31 states=501 actions=7
// small: sweeps=9 states=37 actions=5
// inputs: discount=0.95 chance=uniform(0,2/states) value=0
!chance = memref<?x?x?xf32> // states, actions, states
!reward = memref<?x?xf32> // states, actions
!value = memref<?xf32> // states
!next = memref<?xf32> // states
!policy = memref<?xi32> // states

func.func @value_iteration(%sweeps: index, %states: index, %actions: index, %discount: f32,
    %chance: !chance, %reward: !reward, %value: !value, %next: !next, %policy: !policy) {
  %cm1e30_f32 = arith.constant -1.0e+30 : f32
  %c0_i32 = arith.constant 0 : i32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %t = 0 to %sweeps {
    affine.for %s = 0 to %states {
      %best, %choice = affine.for %a = 0 to %actions iter_args(%best_in = %cm1e30_f32, %choice_in = %c0_i32) -> (f32, i32) {
        %expected = affine.for %to = 0 to %states iter_args(%expected_in = %c0_f32) -> (f32) {
          %0 = affine.load %chance[%s, %a, %to] : !chance
          %1 = affine.load %value[%to] : !value
          %2 = arith.mulf %0, %1 : f32
          %expected_2 = arith.addf %expected_in, %2 : f32
          affine.yield %expected_2 : f32
        }
        %3 = affine.load %reward[%s, %a] : !reward
        %4 = arith.mulf %discount, %expected : f32
        %worth = arith.addf %3, %4 : f32
        %5 = arith.cmpf ogt, %worth, %best_in : f32
        %best_2, %choice_2 = scf.if %5 -> (f32, i32) {
          %choice_3 = arith.index_cast %a : index to i32
          scf.yield %worth, %choice_3 : f32, i32
        } else {
          scf.yield %best_in, %choice_in : f32, i32
        }
        affine.yield %best_2, %choice_2 : f32, i32
      }
      affine.store %best, %next[%s] : !next
      affine.store %choice, %policy[%s] : !policy
    }
    affine.for %s = 0 to %states {
      %6 = affine.load %next[%s] : !next
      affine.store %6, %value[%s] : !value
    }
  }
  return
}
