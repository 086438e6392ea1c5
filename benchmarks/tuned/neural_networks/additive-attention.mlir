// Bahdanau's additive attention: a tanh layer scores each source word, and the scores weigh them.
//
// large: targets=43 sources=59 hidden=509 features=383
// small: targets=11 sources=23 hidden=61 features=45
// inputs: query=uniform(-1,1) key=uniform(-1,1) probe=uniform(-0.1,0.1) value=uniform(-1,1)
!query = memref<?x?xf32> // targets, hidden
!key = memref<?x?xf32> // sources, hidden
!probe = memref<?xf32> // hidden
!value = memref<?x?xf32> // sources, features
!weight = memref<?x?xf32> // targets, sources
!context = memref<?x?xf32> // targets, features

func.func @additive_attention(%targets: index, %sources: index, %hidden: index, %features: index,
    %query: !query, %key: !key, %probe: !probe, %value: !value, %weight: !weight,
    %context: !context) {
  %c0 = arith.constant 0.0 : f32
  affine.for %t = 0 to %targets {
    %total = affine.for %s = 0 to %sources iter_args(%total_in = %c0) -> (f32) {
      %score = affine.for %h = 0 to %hidden iter_args(%score_in = %c0) -> (f32) {
        %0 = affine.load %probe[%h] : !probe
        %1 = affine.load %query[%t, %h] : !query
        %2 = affine.load %key[%s, %h] : !key
        %3 = arith.addf %1, %2 : f32
        %4 = math.tanh %3 : f32
        %5 = arith.mulf %0, %4 : f32
        %score_2 = arith.addf %score_in, %5 : f32
        affine.yield %score_2 : f32
      }
      %6 = math.exp %score : f32
      affine.store %6, %weight[%t, %s] : !weight
      %7 = affine.load %weight[%t, %s] : !weight
      %total_2 = arith.addf %total_in, %7 : f32
      affine.yield %total_2 : f32
    }
    affine.for %s = 0 to %sources {
      %8 = affine.load %weight[%t, %s] : !weight
      %9 = arith.divf %8, %total : f32
      affine.store %9, %weight[%t, %s] : !weight
    }
    affine.for %f = 0 to %features {
      %sum = affine.for %s = 0 to %sources iter_args(%sum_in = %c0) -> (f32) {
        %10 = affine.load %weight[%t, %s] : !weight
        %11 = affine.load %value[%s, %f] : !value
        %12 = arith.mulf %10, %11 : f32
        %sum_2 = arith.addf %sum_in, %12 : f32
        affine.yield %sum_2 : f32
      }
      affine.store %sum, %context[%t, %f] : !context
    }
  }
  return
}
