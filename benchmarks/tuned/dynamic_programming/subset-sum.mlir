// The totals that subsets of each list of weights reach, in one row of flags updated in place.
//
// large: lists=17 items=101 target=20011
// small: lists=5 items=19 target=1009
// inputs: weight=integers(1,target//8) reachable=0
!weight = memref<?x?xi32> // lists, items
!reachable = memref<?x?xi8> // lists, target + 1

func.func @subset_sum(%lists: index, %items: index, %target: index, %weight: !weight,
    %reachable: !reachable) {
  %c1_i8 = arith.constant 1 : i8
  %c1_index = arith.constant 1 : index
  %c0_index = arith.constant 0 : index
  affine.for %l = 0 to %lists {
    affine.store %c1_i8, %reachable[%l, 0] : !reachable
    affine.for %i = 0 to %items {
      %0 = affine.load %weight[%l, %i] : !weight
      %1 = arith.index_cast %0 : i32 to index
      %2 = arith.subi %target, %1 : index
      %3 = arith.addi %2, %c1_index : index
      scf.for %total_up = %c0_index to %3 step %c1_index {
        %total = arith.subi %target, %total_up : index
        %4 = affine.load %weight[%l, %i] : !weight
        %5 = arith.index_cast %4 : i32 to index
        %6 = arith.subi %total, %5 : index
        %7 = memref.load %reachable[%l, %6] : !reachable
        %8 = memref.load %reachable[%l, %total] : !reachable
        %9 = arith.extui %8 : i8 to i32
        %10 = arith.extui %7 : i8 to i32
        %11 = arith.ori %9, %10 : i32
        %12 = arith.trunci %11 : i32 to i8
        memref.store %12, %reachable[%l, %total] : !reachable
      }
    }
  }
  return
}
