// Stochastic inventory control: the least expected cost and the best order at each level of stock.
//
// large: periods=13 levels=301 orders=75 demands=61
// small: periods=7 levels=45 orders=19 demands=13
// inputs: fixed=8.0 unit=1.0 holding=0.2 shortage=5.0 chance=uniform(0,2/demands) cost=0
!chance = memref<?x?xf32> // periods, demands
!cost = memref<?x?xf32> // periods + 1, levels
!order = memref<?x?xi32> // periods, levels

func.func @inventory(%periods: index, %levels: index, %orders: index, %demands: index, %fixed: f32,
    %unit: f32, %holding: f32, %shortage: f32, %chance: !chance, %cost: !cost, %order: !order) {
  %c1e30_f32 = arith.constant 1.0e+30 : f32
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c0_f32 = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  affine.for %t_up = 0 to %periods {
    %t = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%t_up)[%periods]
    affine.for %s = 0 to %levels {
      %best, %choice = affine.for %q = 0 to min affine_map<(d0)[s0, s1] -> (s0, s1 - d0)>(%s)[%orders, %levels] iter_args(%best_in = %c1e30_f32, %choice_in = %c0_i32) -> (f32, i32) {
        %0 = arith.cmpi sgt, %q, %c0 : index
        %1 = arith.index_cast %q : index to i64
        %2 = arith.sitofp %1 : i64 to f32
        %3 = arith.mulf %unit, %2 : f32
        %4 = arith.addf %fixed, %3 : f32
        %total = arith.select %0, %4, %c0_f32 : f32
        %total_2 = affine.for %d = 0 to %demands iter_args(%total_in = %total) -> (f32) {
          %5 = arith.addi %s, %q : index
          %6 = arith.subi %5, %d : index
          %left = arith.maxsi %6, %c0 : index
          %7 = arith.subi %d, %s : index
          %8 = arith.subi %7, %q : index
          %unmet = arith.maxsi %8, %c0 : index
          %9 = affine.load %chance[%t, %d] : !chance
          %10 = arith.index_cast %left : index to i64
          %11 = arith.sitofp %10 : i64 to f32
          %12 = arith.mulf %holding, %11 : f32
          %13 = arith.index_cast %unmet : index to i64
          %14 = arith.sitofp %13 : i64 to f32
          %15 = arith.mulf %shortage, %14 : f32
          %16 = arith.addf %12, %15 : f32
          %17 = arith.addi %t, %c1 : index
          %18 = memref.load %cost[%17, %left] : !cost
          %19 = arith.addf %16, %18 : f32
          %20 = arith.mulf %9, %19 : f32
          %total_3 = arith.addf %total_in, %20 : f32
          affine.yield %total_3 : f32
        }
        %21 = arith.cmpf olt, %total_2, %best_in : f32
        %best_2, %choice_2 = scf.if %21 -> (f32, i32) {
          %choice_3 = arith.index_cast %q : index to i32
          scf.yield %total_2, %choice_3 : f32, i32
        } else {
          scf.yield %best_in, %choice_in : f32, i32
        }
        affine.yield %best_2, %choice_2 : f32, i32
      }
      affine.store %best, %cost[%t, %s] : !cost
      affine.store %choice, %order[%t, %s] : !order
    }
  }
  return
}
