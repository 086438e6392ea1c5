// Burg's method: the reflection coefficients of each frame, from its forward and backward errors.
//
// large: frames=2003 samples=401 order=16
// small: frames=15 samples=401 order=12
// inputs: signal=uniform(-1,1)
!signal = memref<?x?xf32> // frames, samples
!forward = memref<?xf32> // samples
!backward = memref<?xf32> // samples
!reflection = memref<?x?xf32> // frames, order

func.func @burg(%frames: index, %samples: index, %order: index, %signal: !signal,
    %forward: !forward, %backward: !backward, %reflection: !reflection) {
  %c0_f32 = arith.constant 0.0 : f32
  %cm2_f32 = arith.constant -2.0 : f32
  affine.for %f = 0 to %frames {
    affine.for %i = 0 to %samples {
      %0 = affine.load %signal[%f, %i] : !signal
      affine.store %0, %forward[%i] : !forward
      %1 = affine.load %signal[%f, %i] : !signal
      affine.store %1, %backward[%i] : !backward
    }
    affine.for %m = 0 to %order {
      %cross, %energy = affine.for %i = 0 to affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%m)[%samples] iter_args(%cross_in = %c0_f32, %energy_in = %c0_f32) -> (f32, f32) {
        %a = affine.load %forward[%i + %m + 1] : !forward
        %b = affine.load %backward[%i] : !backward
        %2 = arith.mulf %a, %b : f32
        %cross_2 = arith.addf %cross_in, %2 : f32
        %3 = arith.mulf %a, %a : f32
        %4 = arith.mulf %b, %b : f32
        %5 = arith.addf %3, %4 : f32
        %energy_2 = arith.addf %energy_in, %5 : f32
        affine.yield %cross_2, %energy_2 : f32, f32
      }
      %6 = arith.mulf %cm2_f32, %cross : f32
      %k = arith.divf %6, %energy : f32
      affine.store %k, %reflection[%f, %m] : !reflection
      affine.for %i = 0 to affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%m)[%samples] {
        %a_2 = affine.load %forward[%i + %m + 1] : !forward
        %b_2 = affine.load %backward[%i] : !backward
        %7 = arith.mulf %k, %b_2 : f32
        %8 = arith.addf %a_2, %7 : f32
        affine.store %8, %forward[%i + %m + 1] : !forward
        %9 = arith.mulf %k, %a_2 : f32
        %10 = arith.addf %b_2, %9 : f32
        affine.store %10, %backward[%i] : !backward
      }
    }
  }
  return
}
