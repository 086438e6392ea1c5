// The predictions of an ensemble of complete decision trees of depth six.
//
// large: samples=4000 trees=100 features=28
// small: samples=100 trees=20 features=28
// inputs: feature=integers(0,features) leaf=uniform(-1,1)
!x = memref<?x?xf32> // samples, features
!feature = memref<?x63xi32> // trees, 63
!threshold = memref<?x63xf32> // trees, 63
!leaf = memref<?x64xf32> // trees, 64
!prediction = memref<?xf32> // samples

func.func @boosted_trees(%samples: index, %trees: index, %features: index, %x: !x,
    %feature: !feature, %threshold: !threshold, %leaf: !leaf, %prediction: !prediction) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_i32 = arith.constant 0 : i32
  %c2_i32 = arith.constant 2 : i32
  %c1_i32 = arith.constant 1 : i32
  %c63_i32 = arith.constant 63 : i32
  %score_slot = memref.alloca() : memref<f32>
  %node_slot = memref.alloca() : memref<i32>
  affine.for %i = 0 to %samples {
    memref.store %c0_f32, %score_slot[] : memref<f32>
    affine.for %t = 0 to %trees {
      memref.store %c0_i32, %node_slot[] : memref<i32>
      affine.for %depth = 0 to 6 {
        %node = memref.load %node_slot[] : memref<i32>
        %product = arith.muli %c2_i32, %node overflow<nsw> : i32
        %node_2 = memref.load %node_slot[] : memref<i32>
        %node_index = arith.index_cast %node_2 : i32 to index
        %feature_value = memref.load %feature[%t, %node_index] : !feature
        %feature_value_index = arith.index_cast %feature_value : i32 to index
        %x_value = memref.load %x[%i, %feature_value_index] : !x
        %node_3 = memref.load %node_slot[] : memref<i32>
        %node_index_2 = arith.index_cast %node_3 : i32 to index
        %threshold_value = memref.load %threshold[%t, %node_index_2] : !threshold
        %is_less = arith.cmpf olt, %x_value, %threshold_value : f32
        %selected = arith.select %is_less, %c1_i32, %c2_i32 : i32
        %node_next = arith.addi %product, %selected overflow<nsw> : i32
        memref.store %node_next, %node_slot[] : memref<i32>
      }
      %node_4 = memref.load %node_slot[] : memref<i32>
      %difference = arith.subi %node_4, %c63_i32 overflow<nsw> : i32
      %difference_index = arith.index_cast %difference : i32 to index
      %leaf_value = memref.load %leaf[%t, %difference_index] : !leaf
      %score = memref.load %score_slot[] : memref<f32>
      %score_next = arith.addf %score, %leaf_value : f32
      memref.store %score_next, %score_slot[] : memref<f32>
    }
    %score_2 = memref.load %score_slot[] : memref<f32>
    affine.store %score_2, %prediction[%i] : !prediction
  }
  return
}
