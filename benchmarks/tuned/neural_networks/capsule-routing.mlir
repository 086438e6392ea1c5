// Dynamic routing between capsules: three rounds of coupling, squashing and agreement.
//
// large: batch=11 inputs=1153 outputs=10
// small: batch=2 inputs=21 outputs=10
// inputs: vote=uniform(-0.2,0.2)
!vote = memref<?x?x?x16xf32> // batch, inputs, outputs, 16
!logit = memref<?x?xf32> // inputs, outputs
!coupling = memref<?x?xf32> // inputs, outputs
!pose = memref<?x?x16xf32> // batch, outputs, 16

func.func @capsule_routing(%batch: index, %inputs: index, %outputs: index, %vote: !vote,
    %logit: !logit, %coupling: !coupling, %pose: !pose) {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 1.0 : f32
  affine.for %b = 0 to %batch {
    affine.for %i = 0 to %inputs {
      affine.for %j = 0 to %outputs {
        affine.store %c0, %logit[%i, %j] : !logit
      }
    }
    affine.for %pass = 0 to 3 {
      affine.for %i = 0 to %inputs {
        %total = affine.for %j = 0 to %outputs iter_args(%total_in = %c0) -> (f32) {
          %0 = affine.load %logit[%i, %j] : !logit
          %1 = math.exp %0 : f32
          affine.store %1, %coupling[%i, %j] : !coupling
          %2 = affine.load %coupling[%i, %j] : !coupling
          %total_2 = arith.addf %total_in, %2 : f32
          affine.yield %total_2 : f32
        }
        affine.for %j = 0 to %outputs {
          %3 = affine.load %coupling[%i, %j] : !coupling
          %4 = arith.divf %3, %total : f32
          affine.store %4, %coupling[%i, %j] : !coupling
        }
      }
      affine.for %j = 0 to %outputs {
        %square = affine.for %d = 0 to 16 iter_args(%square_in = %c0) -> (f32) {
          %sum = affine.for %i = 0 to %inputs iter_args(%sum_in = %c0) -> (f32) {
            %5 = affine.load %coupling[%i, %j] : !coupling
            %6 = affine.load %vote[%b, %i, %j, %d] : !vote
            %7 = arith.mulf %5, %6 : f32
            %sum_2 = arith.addf %sum_in, %7 : f32
            affine.yield %sum_2 : f32
          }
          affine.store %sum, %pose[%b, %j, %d] : !pose
          %8 = arith.mulf %sum, %sum : f32
          %square_2 = arith.addf %square_in, %8 : f32
          affine.yield %square_2 : f32
        }
        %9 = math.sqrt %square : f32
        %10 = arith.addf %c1, %square : f32
        %squash = arith.divf %9, %10 : f32
        affine.for %d = 0 to 16 {
          %11 = affine.load %pose[%b, %j, %d] : !pose
          %12 = arith.mulf %11, %squash : f32
          affine.store %12, %pose[%b, %j, %d] : !pose
        }
      }
      affine.for %i = 0 to %inputs {
        affine.for %j = 0 to %outputs {
          %agreement = affine.for %d = 0 to 16 iter_args(%agreement_in = %c0) -> (f32) {
            %13 = affine.load %vote[%b, %i, %j, %d] : !vote
            %14 = affine.load %pose[%b, %j, %d] : !pose
            %15 = arith.mulf %13, %14 : f32
            %agreement_2 = arith.addf %agreement_in, %15 : f32
            affine.yield %agreement_2 : f32
          }
          %16 = affine.load %logit[%i, %j] : !logit
          %17 = arith.addf %16, %agreement : f32
          affine.store %17, %logit[%i, %j] : !logit
        }
      }
    }
  }
  return
}
