// Sentence embeddings: the mean of the hidden states of the tokens that the mask selects.
//
// large: batch=48 tokens=128 width=384
// small: batch=4 tokens=20 width=90
// inputs: mask=integers(0,2) hidden=uniform(-1,1)
!hidden = memref<?x?x?xf32> // batch, tokens, width
!mask = memref<?x?xi32> // batch, tokens
!out = memref<?x?xf32> // batch, width

func.func @masked_pooling(%batch: index, %tokens: index, %width: index, %hidden: !hidden,
    %mask: !mask, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %b = 0 to %batch {
    affine.for %d = 0 to %width {
      affine.store %c0_f32, %out[%b, %d] : !out
    }
    %count_out = affine.for %t = 0 to %tokens iter_args(%count_in = %c0_i32) -> (i32) {
      %mask_bt = affine.load %mask[%b, %t] : !mask
      %is_equal = arith.cmpi eq, %mask_bt, %c0_i32 : i32
      %count_merged = scf.if %is_equal -> (i32) {
        scf.yield %count_in : i32
      } else {
        %count_next = arith.addi %count_in, %c1_i32 overflow<nsw> : i32
        affine.for %d = 0 to %width {
          %hidden_btd = affine.load %hidden[%b, %t, %d] : !hidden
          %out_bd = affine.load %out[%b, %d] : !out
          %out_new = arith.addf %out_bd, %hidden_btd : f32
          affine.store %out_new, %out[%b, %d] : !out
        }
        scf.yield %count_next : i32
      }
      affine.yield %count_merged : i32
    }
    affine.for %d = 0 to %width {
      %maximum = arith.maxsi %count_out, %c1_i32 : i32
      %out_bd_2 = affine.load %out[%b, %d] : !out
      %maximum_f32 = arith.sitofp %maximum : i32 to f32
      %out_new_2 = arith.divf %out_bd_2, %maximum_f32 : f32
      affine.store %out_new_2, %out[%b, %d] : !out
    }
  }
  return
}
