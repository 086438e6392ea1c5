// A speech decoder's all-pole lattice filter in Q15, with new reflection coefficients each frame.
//
// large: frames=10007 samples=160 order=10
// small: frames=41 samples=160 order=10
// inputs: reflection=integers(-12000,12000) residual=integers(-2000,2000) state=0
!reflection = memref<?x?xi16> // frames, order
!residual = memref<?x?xi16> // frames, samples
!state = memref<?xi16> // order + 1
!speech = memref<?x?xi16> // frames, samples

func.func @lattice_synthesis(%frames: index, %samples: index, %order: index,
    %reflection: !reflection, %residual: !residual, %state: !state, %speech: !speech) {
  %c16384_i32 = arith.constant 16384 : i32
  %c15_i32 = arith.constant 15 : i32
  %cm32768_i32 = arith.constant -32768 : i32
  %c32767_i32 = arith.constant 32767 : i32
  affine.for %f = 0 to %frames {
    affine.for %n = 0 to %samples {
      %forward = affine.load %residual[%f, %n] : !residual
      %forward_2 = arith.extsi %forward : i16 to i32
      %forward_3 = affine.for %i_up = 0 to %order iter_args(%forward_in = %forward_2) -> (i32) {
        %i = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%i_up)[%order]
        %k = affine.load %reflection[%f, %i] : !reflection
        %k_2 = arith.extsi %k : i16 to i32
        %0 = affine.load %state[%i] : !state
        %1 = arith.extsi %0 : i16 to i32
        %2 = arith.muli %k_2, %1 : i32
        %3 = arith.addi %2, %c16384_i32 : i32
        %4 = arith.shrsi %3, %c15_i32 : i32
        %5 = arith.subi %forward_in, %4 : i32
        %6 = arith.maxsi %5, %cm32768_i32 : i32
        %forward_4 = arith.minsi %6, %c32767_i32 : i32
        %7 = affine.load %state[%i] : !state
        %8 = arith.muli %k_2, %forward_4 : i32
        %9 = arith.addi %8, %c16384_i32 : i32
        %10 = arith.shrsi %9, %c15_i32 : i32
        %11 = arith.extsi %7 : i16 to i32
        %12 = arith.addi %11, %10 : i32
        %13 = arith.maxsi %12, %cm32768_i32 : i32
        %14 = arith.minsi %13, %c32767_i32 : i32
        %15 = arith.trunci %14 : i32 to i16
        affine.store %15, %state[%i + 1] : !state
        affine.yield %forward_4 : i32
      }
      %16 = arith.trunci %forward_3 : i32 to i16
      affine.store %16, %state[0] : !state
      %17 = arith.trunci %forward_3 : i32 to i16
      affine.store %17, %speech[%f, %n] : !speech
    }
  }
  return
}
