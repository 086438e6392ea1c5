// Causal linear attention: each head keeps a decaying sum of its keys' and values' outer products.
//
// large: tokens=1031 heads=12 width=48
// small: tokens=19 heads=3 width=24
// inputs: query=uniform(-1,1) key=uniform(-1,1) value=uniform(-1,1) decay=uniform(0.9,0.99) state=0
!query = memref<?x?x?xf32> // tokens, heads, width
!key = memref<?x?x?xf32> // tokens, heads, width
!value = memref<?x?x?xf32> // tokens, heads, width
!decay = memref<?xf32> // heads
!state = memref<?x?x?xf32> // heads, width, width
!out = memref<?x?x?xf32> // tokens, heads, width

func.func @linear_attention(%tokens: index, %heads: index, %width: index, %query: !query,
    %key: !key, %value: !value, %decay: !decay, %state: !state, %out: !out) {
  %c0 = arith.constant 0.0 : f32
  affine.for %t = 0 to %tokens {
    affine.for %h = 0 to %heads {
      affine.for %i = 0 to %width {
        affine.for %j = 0 to %width {
          %0 = affine.load %decay[%h] : !decay
          %1 = affine.load %state[%h, %i, %j] : !state
          %2 = arith.mulf %0, %1 : f32
          %3 = affine.load %key[%t, %h, %i] : !key
          %4 = affine.load %value[%t, %h, %j] : !value
          %5 = arith.mulf %3, %4 : f32
          %6 = arith.addf %2, %5 : f32
          affine.store %6, %state[%h, %i, %j] : !state
        }
      }
      affine.for %j = 0 to %width {
        %sum = affine.for %i = 0 to %width iter_args(%sum_in = %c0) -> (f32) {
          %7 = affine.load %query[%t, %h, %i] : !query
          %8 = affine.load %state[%h, %i, %j] : !state
          %9 = arith.mulf %7, %8 : f32
          %sum_2 = arith.addf %sum_in, %9 : f32
          affine.yield %sum_2 : f32
        }
        affine.store %sum, %out[%t, %h, %j] : !out
      }
    }
  }
  return
}
