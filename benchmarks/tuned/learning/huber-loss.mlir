// The mean Huber loss of each sample of a batch.
//
// large: batch=4096 outputs=250
// small: batch=60 outputs=60
// inputs: delta=1 prediction=uniform(-2,2) target=uniform(-1,1)
!prediction = memref<?x?xf32> // batch, outputs
!target = memref<?x?xf32> // batch, outputs
!loss = memref<?xf32> // batch

func.func @huber_loss(%batch: index, %outputs: index, %delta: f32, %prediction: !prediction,
    %target: !target, %loss: !loss) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %b = 0 to %batch {
    %total_out = affine.for %j = 0 to %outputs iter_args(%total_in = %c0_f32) -> (f32) {
      %prediction_bj = affine.load %prediction[%b, %j] : !prediction
      %target_bj = affine.load %target[%b, %j] : !target
      %difference = arith.subf %prediction_bj, %target_bj : f32
      %error = math.absf %difference : f32
      %is_at_most = arith.cmpf ole, %error, %delta : f32
      %total_merged = scf.if %is_at_most -> (f32) {
        %product = arith.mulf %c0_5_f32, %error : f32
        %product_2 = arith.mulf %product, %error : f32
        %total_next = arith.addf %total_in, %product_2 : f32
        scf.yield %total_next : f32
      } else {
        %product_3 = arith.mulf %c0_5_f32, %delta : f32
        %difference_2 = arith.subf %error, %product_3 : f32
        %product_4 = arith.mulf %delta, %difference_2 : f32
        %total_next_2 = arith.addf %total_in, %product_4 : f32
        scf.yield %total_next_2 : f32
      }
      affine.yield %total_merged : f32
    }
    %outputs_i64 = arith.index_cast %outputs : index to i64
    %outputs_f32 = arith.sitofp %outputs_i64 : i64 to f32
    %loss_new = arith.divf %total_out, %outputs_f32 : f32
    affine.store %loss_new, %loss[%b] : !loss
  }
  return
}
