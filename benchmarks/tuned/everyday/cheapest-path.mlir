// The cheapest path to each cell of a grid, with moves to the right and down only.
//
// large: rows=1200 columns=1500
// small: rows=55 columns=70
!cost = memref<?x?xi32> // rows, columns
!best = memref<?x?xi32> // rows, columns

func.func @cheapest_path(%rows: index, %columns: index, %cost: !cost, %best: !best) {
  %best_new = affine.load %cost[0, 0] : !cost
  affine.store %best_new, %best[0, 0] : !best
  affine.for %j = 1 to %columns {
    %best_value = affine.load %best[0, %j - 1] : !best
    %cost_value = affine.load %cost[0, %j] : !cost
    %best_new_2 = arith.addi %best_value, %cost_value : i32
    affine.store %best_new_2, %best[0, %j] : !best
  }
  affine.for %i = 1 to %rows {
    %best_value_2 = affine.load %best[%i - 1, 0] : !best
    %cost_value_2 = affine.load %cost[%i, 0] : !cost
    %best_new_3 = arith.addi %best_value_2, %cost_value_2 : i32
    affine.store %best_new_3, %best[%i, 0] : !best
    affine.for %j = 1 to %columns {
      %best_value_3 = affine.load %best[%i - 1, %j] : !best
      %best_value_4 = affine.load %best[%i, %j - 1] : !best
      %minimum = arith.minsi %best_value_3, %best_value_4 : i32
      %cost_ij = affine.load %cost[%i, %j] : !cost
      %best_new_4 = arith.addi %minimum, %cost_ij : i32
      affine.store %best_new_4, %best[%i, %j] : !best
    }
  }
  return
}
