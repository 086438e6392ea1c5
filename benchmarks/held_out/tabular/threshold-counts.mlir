// The true and false positives of a classifier at each threshold, for a ROC curve.
//
// large: n=25000 thresholds=101
// small: n=2000 thresholds=21
// inputs: label=integers(0,2)
!score = memref<?xf32> // n
!label = memref<?xi8> // n
!threshold = memref<?xf32> // thresholds
!true_positives = memref<?xi32> // thresholds
!false_positives = memref<?xi32> // thresholds

func.func @threshold_counts(%n: index, %thresholds: index, %score: !score, %label: !label,
    %threshold: !threshold, %true_positives: !true_positives, %false_positives: !false_positives) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %positives_slot = memref.alloca() : memref<i32>
  %hits_slot = memref.alloca() : memref<i32>
  affine.for %t = 0 to %thresholds {
    memref.store %c0_i32, %positives_slot[] : memref<i32>
    memref.store %c0_i32, %hits_slot[] : memref<i32>
    affine.for %i = 0 to %n {
      %score_i = affine.load %score[%i] : !score
      %threshold_t = affine.load %threshold[%t] : !threshold
      %is_at_least = arith.cmpf oge, %score_i, %threshold_t : f32
      scf.if %is_at_least {
        %positives = memref.load %positives_slot[] : memref<i32>
        %positives_next = arith.addi %positives, %c1_i32 overflow<nsw> : i32
        memref.store %positives_next, %positives_slot[] : memref<i32>
        %label_i = affine.load %label[%i] : !label
        %hits = memref.load %hits_slot[] : memref<i32>
        %label_i_i32 = arith.extui %label_i : i8 to i32
        %hits_next = arith.addi %hits, %label_i_i32 overflow<nsw> : i32
        memref.store %hits_next, %hits_slot[] : memref<i32>
      }
    }
    %hits_2 = memref.load %hits_slot[] : memref<i32>
    affine.store %hits_2, %true_positives[%t] : !true_positives
    %positives_2 = memref.load %positives_slot[] : memref<i32>
    %hits_3 = memref.load %hits_slot[] : memref<i32>
    %false_positives_new = arith.subi %positives_2, %hits_3 overflow<nsw> : i32
    affine.store %false_positives_new, %false_positives[%t] : !false_positives
  }
  return
}
