// One epoch of perceptron training: each misclassified sample updates the weights.
//
// large: samples=6000 features=300
// small: samples=100 features=70
// inputs: rate=0.01 x=uniform(-1,1) label=integers(0,2)
!x = memref<?x?xf32> // samples, features
!label = memref<?xi32> // samples
!w = memref<?xf32> // features

func.func @perceptron_epoch(%samples: index, %features: index, %rate: f32, %x: !x, %label: !label,
    %w: !w) {
  %c0_i32 = arith.constant 0 : i32
  %c1_f32 = arith.constant 1.0 : f32
  %cm1_f32 = arith.constant -1.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %target_slot = memref.alloca() : memref<f32>
  %score_slot = memref.alloca() : memref<f32>
  affine.for %i = 0 to %samples {
    %label_i = affine.load %label[%i] : !label
    %is_nonzero = arith.cmpi ne, %label_i, %c0_i32 : i32
    %selected = arith.select %is_nonzero, %c1_f32, %cm1_f32 : f32
    memref.store %selected, %target_slot[] : memref<f32>
    memref.store %c0_f32, %score_slot[] : memref<f32>
    affine.for %j = 0 to %features {
      %w_j = affine.load %w[%j] : !w
      %x_ij = affine.load %x[%i, %j] : !x
      %product = arith.mulf %w_j, %x_ij : f32
      %score = memref.load %score_slot[] : memref<f32>
      %score_next = arith.addf %score, %product : f32
      memref.store %score_next, %score_slot[] : memref<f32>
    }
    %target = memref.load %target_slot[] : memref<f32>
    %score_2 = memref.load %score_slot[] : memref<f32>
    %product_2 = arith.mulf %target, %score_2 : f32
    %is_at_most = arith.cmpf ole, %product_2, %c0_f32 : f32
    scf.if %is_at_most {
      affine.for %j = 0 to %features {
        %target_2 = memref.load %target_slot[] : memref<f32>
        %product_3 = arith.mulf %rate, %target_2 : f32
        %x_ij_2 = affine.load %x[%i, %j] : !x
        %product_4 = arith.mulf %product_3, %x_ij_2 : f32
        %w_j_2 = affine.load %w[%j] : !w
        %w_new = arith.addf %w_j_2, %product_4 : f32
        affine.store %w_new, %w[%j] : !w
      }
    }
  }
  return
}
