// The forward pass of Viterbi decoding, in log probabilities, with back pointers.
//
// large: steps=2000 states=150 symbols=40
// small: steps=60 states=30 symbols=12
// inputs: observed=integers(0,symbols) start=uniform(-9,0) transition=uniform(-9,0) emission=uniform(-9,0)
!observed = memref<?xi32> // steps
!start = memref<?xf32> // states
!transition = memref<?x?xf32> // states, states
!emission = memref<?x?xf32> // states, symbols
!score = memref<?x?xf32> // steps, states
!back = memref<?x?xi32> // steps, states

func.func @viterbi(%steps: index, %states: index, %symbols: index, %observed: !observed,
    %start: !start, %transition: !transition, %emission: !emission, %score: !score, %back: !back) {
  %cm1e30 = arith.constant -1.0e+30 : f32
  %c0_i32 = arith.constant 0 : i32
  affine.for %s = 0 to %states {
    %0 = affine.load %start[%s] : !start
    %1 = affine.load %observed[0] : !observed
    %2 = arith.index_cast %1 : i32 to index
    %3 = memref.load %emission[%s, %2] : !emission
    %4 = arith.addf %0, %3 : f32
    affine.store %4, %score[0, %s] : !score
  }
  affine.for %t = 1 to %steps {
    affine.for %s = 0 to %states {
      %best, %from = affine.for %p = 0 to %states iter_args(%best_in = %cm1e30, %from_in = %c0_i32) -> (f32, i32) {
        %5 = affine.load %score[%t - 1, %p] : !score
        %6 = affine.load %transition[%p, %s] : !transition
        %candidate = arith.addf %5, %6 : f32
        %7 = arith.cmpf ogt, %candidate, %best_in : f32
        %best_2, %from_2 = scf.if %7 -> (f32, i32) {
          %from_3 = arith.index_cast %p : index to i32
          scf.yield %candidate, %from_3 : f32, i32
        } else {
          scf.yield %best_in, %from_in : f32, i32
        }
        affine.yield %best_2, %from_2 : f32, i32
      }
      %8 = affine.load %observed[%t] : !observed
      %9 = arith.index_cast %8 : i32 to index
      %10 = memref.load %emission[%s, %9] : !emission
      %11 = arith.addf %best, %10 : f32
      affine.store %11, %score[%t, %s] : !score
      affine.store %from, %back[%t, %s] : !back
    }
  }
  return
}
