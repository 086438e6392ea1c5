// The index of the largest logit of each sample.
//
// large: samples=3125 classes=1000
// small: samples=70 classes=100
// inputs: logits=uniform(-8,8)
!logits = memref<?x?xf32> // samples, classes
!label = memref<?xi32> // samples

func.func @predicted_class(%samples: index, %classes: index, %logits: !logits, %label: !label) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %i = 0 to %samples {
    %largest = affine.load %logits[%i, 0] : !logits
    %largest_out, %best_out = affine.for %c = 1 to %classes
        iter_args(%largest_in = %largest, %best_in = %c0_i32) -> (f32, i32) {
      %logits_ic = affine.load %logits[%i, %c] : !logits
      %is_greater = arith.cmpf ogt, %logits_ic, %largest_in : f32
      %largest_merged, %best_merged = scf.if %is_greater -> (f32, i32) {
        %largest_next = affine.load %logits[%i, %c] : !logits
        %c_i32 = arith.index_cast %c : index to i32
        scf.yield %largest_next, %c_i32 : f32, i32
      } else {
        scf.yield %largest_in, %best_in : f32, i32
      }
      affine.yield %largest_merged, %best_merged : f32, i32
    }
    affine.store %best_out, %label[%i] : !label
  }
  return
}
