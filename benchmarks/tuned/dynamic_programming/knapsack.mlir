// The 0/1 knapsack: the best value of the first items at each capacity.
//
// large: items=1201 capacity=15013
// small: items=29 capacity=251
// inputs: weight=integers(1,capacity//6) value=integers(1,1000) best=0
!weight = memref<?xi32> // items
!value = memref<?xi32> // items
!best = memref<?x?xi32> // items + 1, capacity + 1

func.func @knapsack(%items: index, %capacity: index, %weight: !weight, %value: !value,
    %best: !best) {
  affine.for %i = 0 to %items {
    affine.for %c = 0 to affine_map<()[s0] -> (s0 + 1)>()[%capacity] {
      %0 = affine.load %weight[%i] : !weight
      %1 = arith.index_cast %0 : i32 to index
      %2 = arith.cmpi sle, %1, %c : index
      scf.if %2 {
        %3 = affine.load %best[%i, %c] : !best
        %4 = affine.load %weight[%i] : !weight
        %5 = arith.index_cast %4 : i32 to index
        %6 = arith.subi %c, %5 : index
        %7 = memref.load %best[%i, %6] : !best
        %8 = affine.load %value[%i] : !value
        %9 = arith.addi %7, %8 : i32
        %10 = arith.maxsi %3, %9 : i32
        affine.store %10, %best[%i + 1, %c] : !best
      } else {
        %11 = affine.load %best[%i, %c] : !best
        affine.store %11, %best[%i + 1, %c] : !best
      }
    }
  }
  return
}
