// The softmax of each row, shifted by the row's maximum.
//
// large: rows=4096 classes=1000
// small: rows=35 classes=100
// inputs: logits=uniform(-8,8)
!logits = memref<?x?xf32> // rows, classes
!out = memref<?x?xf32> // rows, classes

func.func @softmax(%rows: index, %classes: index, %logits: !logits, %out: !out) {
  %c0 = arith.constant 0.0 : f32
  affine.for %i = 0 to %rows {
    %top = affine.load %logits[%i, 0] : !logits
    %top_2 = affine.for %j = 1 to %classes iter_args(%top_in = %top) -> (f32) {
      %0 = affine.load %logits[%i, %j] : !logits
      %1 = arith.cmpf ogt, %0, %top_in : f32
      %top_3 = arith.select %1, %0, %top_in : f32
      affine.yield %top_3 : f32
    }
    %sum = affine.for %j = 0 to %classes iter_args(%sum_in = %c0) -> (f32) {
      %2 = affine.load %logits[%i, %j] : !logits
      %3 = arith.subf %2, %top_2 : f32
      %e = math.exp %3 : f32
      affine.store %e, %out[%i, %j] : !out
      %sum_2 = arith.addf %sum_in, %e : f32
      affine.yield %sum_2 : f32
    }
    affine.for %j = 0 to %classes {
      %4 = affine.load %out[%i, %j] : !out
      %5 = arith.divf %4, %sum : f32
      affine.store %5, %out[%i, %j] : !out
    }
  }
  return
}
