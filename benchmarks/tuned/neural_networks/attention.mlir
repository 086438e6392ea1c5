// Causal self-attention: each token attends to itself and to those before it.
//
// large: heads=6 tokens=389 depth=72
// small: heads=2 tokens=35 depth=24
// inputs: scale=0.125 Q=uniform(-1,1) K=uniform(-1,1) V=uniform(-1,1)
!Q = memref<?x?x?xf32> // heads, tokens, depth
!K = memref<?x?x?xf32> // heads, tokens, depth
!V = memref<?x?x?xf32> // heads, tokens, depth
!weight = memref<?xf32> // tokens
!out = memref<?x?x?xf32> // heads, tokens, depth

func.func @attention(%heads: index, %tokens: index, %depth: index, %scale: f32, %Q: !Q, %K: !K,
    %V: !V, %weight: !weight, %out: !out) {
  %cm1e30_f32 = arith.constant -1.0e+30 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %h = 0 to %heads {
    affine.for %i = 0 to %tokens {
      %top = affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) iter_args(%top_in = %cm1e30_f32) -> (f32) {
        %dot = affine.for %d = 0 to %depth iter_args(%dot_in = %c0_f32) -> (f32) {
          %0 = affine.load %Q[%h, %i, %d] : !Q
          %1 = affine.load %K[%h, %j, %d] : !K
          %2 = arith.mulf %0, %1 : f32
          %dot_2 = arith.addf %dot_in, %2 : f32
          affine.yield %dot_2 : f32
        }
        %score = arith.mulf %dot, %scale : f32
        affine.store %score, %weight[%j] : !weight
        %3 = arith.cmpf ogt, %score, %top_in : f32
        %top_2 = arith.select %3, %score, %top_in : f32
        affine.yield %top_2 : f32
      }
      %total = affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) iter_args(%total_in = %c0_f32) -> (f32) {
        %4 = affine.load %weight[%j] : !weight
        %5 = arith.subf %4, %top : f32
        %6 = math.exp %5 : f32
        affine.store %6, %weight[%j] : !weight
        %7 = affine.load %weight[%j] : !weight
        %total_2 = arith.addf %total_in, %7 : f32
        affine.yield %total_2 : f32
      }
      affine.for %d = 0 to %depth {
        %sum = affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) iter_args(%sum_in = %c0_f32) -> (f32) {
          %8 = affine.load %weight[%j] : !weight
          %9 = affine.load %V[%h, %j, %d] : !V
          %10 = arith.mulf %8, %9 : f32
          %sum_2 = arith.addf %sum_in, %10 : f32
          affine.yield %sum_2 : f32
        }
        %11 = arith.divf %sum, %total : f32
        affine.store %11, %out[%h, %i, %d] : !out
      }
    }
  }
  return
}
