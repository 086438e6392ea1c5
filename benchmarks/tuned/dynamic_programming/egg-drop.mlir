// The egg-dropping puzzle: the fewest trials in the worst case, for each count of eggs and floors.
//
// large: eggs=13 floors=5003
// small: eggs=7 floors=151
// inputs: trials=0
!trials = memref<?x?xi16> // eggs, floors + 1

func.func @egg_drop(%eggs: index, %floors: index, %trials: !trials) {
  %c0_i16 = arith.constant 0 : i16
  %c32767_i32 = arith.constant 32767 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %f = 0 to affine_map<()[s0] -> (s0 + 1)>()[%floors] {
    %0 = arith.index_cast %f : index to i16
    affine.store %0, %trials[0, %f] : !trials
  }
  affine.for %e = 1 to %eggs {
    affine.store %c0_i16, %trials[%e, 0] : !trials
    affine.for %f = 1 to affine_map<()[s0] -> (s0 + 1)>()[%floors] {
      %best = affine.for %drop = 1 to affine_map<(d0) -> (d0 + 1)>(%f) iter_args(%best_in = %c32767_i32) -> (i32) {
        %1 = affine.load %trials[%e - 1, %drop - 1] : !trials
        %2 = affine.load %trials[%e, %f - %drop] : !trials
        %3 = arith.extsi %1 : i16 to i32
        %4 = arith.extsi %2 : i16 to i32
        %5 = arith.maxsi %3, %4 : i32
        %6 = arith.addi %c1_i32, %5 : i32
        %best_2 = arith.minsi %best_in, %6 : i32
        affine.yield %best_2 : i32
      }
      %7 = arith.trunci %best : i32 to i16
      affine.store %7, %trials[%e, %f] : !trials
    }
  }
  return
}
