// The cross-entropy loss of each sample with label smoothing, and its gradient in the logits.
//
// large: samples=1283 classes=1001
// small: samples=37 classes=101
// inputs: smoothing=0.1 logit=uniform(-5,5) label=integers(0,classes)
!logit = memref<?x?xf32> // samples, classes
!label = memref<?xi32> // samples
!loss = memref<?xf32> // samples
!gradient = memref<?x?xf32> // samples, classes

func.func @cross_entropy(%samples: index, %classes: index, %smoothing: f32, %logit: !logit,
    %label: !label, %loss: !loss, %gradient: !gradient) {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 1.0 : f32
  affine.for %s = 0 to %samples {
    %top = affine.load %logit[%s, 0] : !logit
    %top_2 = affine.for %c = 1 to %classes iter_args(%top_in = %top) -> (f32) {
      %0 = affine.load %logit[%s, %c] : !logit
      %1 = arith.cmpf ogt, %0, %top_in : f32
      %2 = affine.load %logit[%s, %c] : !logit
      %top_3 = arith.select %1, %2, %top_in : f32
      affine.yield %top_3 : f32
    }
    %total = affine.for %c = 0 to %classes iter_args(%total_in = %c0) -> (f32) {
      %3 = affine.load %logit[%s, %c] : !logit
      %4 = arith.subf %3, %top_2 : f32
      %5 = math.exp %4 : f32
      %total_2 = arith.addf %total_in, %5 : f32
      affine.yield %total_2 : f32
    }
    %6 = math.log %total : f32
    %normaliser = arith.addf %top_2, %6 : f32
    %sum = affine.for %c = 0 to %classes iter_args(%sum_in = %c0) -> (f32) {
      %7 = arith.index_cast %classes : index to i32
      %8 = arith.sitofp %7 : i32 to f32
      %9 = arith.divf %smoothing, %8 : f32
      %10 = affine.load %label[%s] : !label
      %11 = arith.index_cast %10 : i32 to index
      %12 = arith.cmpi eq, %c, %11 : index
      %13 = arith.subf %c1, %smoothing : f32
      %14 = arith.select %12, %13, %c0 : f32
      %target = arith.addf %9, %14 : f32
      %15 = affine.load %logit[%s, %c] : !logit
      %log_probability = arith.subf %15, %normaliser : f32
      %16 = arith.mulf %target, %log_probability : f32
      %sum_2 = arith.subf %sum_in, %16 : f32
      %17 = math.exp %log_probability : f32
      %18 = arith.subf %17, %target : f32
      affine.store %18, %gradient[%s, %c] : !gradient
      affine.yield %sum_2 : f32
    }
    affine.store %sum, %loss[%s] : !loss
  }
  return
}
