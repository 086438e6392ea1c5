// The distribution of the number of defaults in a credit basket, integrated over a common factor.
//
// large: nodes=3001 names=249
// small: nodes=15 names=125
// inputs: chance=uniform(0.1,0.5) weight=uniform(0,2/nodes)
!chance = memref<?x?xf64> // nodes, names
!weight = memref<?xf64> // nodes
!given = memref<?xf64> // names + 1
!distribution = memref<?xf64> // names + 1

func.func @basket_defaults(%nodes: index, %names: index, %chance: !chance, %weight: !weight,
    %given: !given, %distribution: !distribution) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  affine.for %k = 0 to affine_map<()[s0] -> (s0 + 1)>()[%names] {
    affine.store %c0_f64, %distribution[%k] : !distribution
  }
  affine.for %z = 0 to %nodes {
    affine.store %c1_f64, %given[0] : !given
    affine.for %i = 0 to %names {
      %p = affine.load %chance[%z, %i] : !chance
      %0 = affine.load %given[%i] : !given
      %1 = arith.mulf %0, %p : f64
      affine.store %1, %given[%i + 1] : !given
      affine.for %k_up = 0 to affine_map<(d0) -> (d0)>(%i) {
        %k = affine.apply affine_map<(d0, d1) -> (d0 - d1)>(%i, %k_up)
        %2 = affine.load %given[%k] : !given
        %3 = arith.subf %c1_f64, %p : f64
        %4 = arith.mulf %2, %3 : f64
        %5 = affine.load %given[%k - 1] : !given
        %6 = arith.mulf %5, %p : f64
        %7 = arith.addf %4, %6 : f64
        affine.store %7, %given[%k] : !given
      }
      %8 = arith.subf %c1_f64, %p : f64
      %9 = affine.load %given[0] : !given
      %10 = arith.mulf %9, %8 : f64
      affine.store %10, %given[0] : !given
    }
    affine.for %k = 0 to affine_map<()[s0] -> (s0 + 1)>()[%names] {
      %11 = affine.load %weight[%z] : !weight
      %12 = affine.load %given[%k] : !given
      %13 = arith.mulf %11, %12 : f64
      %14 = affine.load %distribution[%k] : !distribution
      %15 = arith.addf %14, %13 : f64
      affine.store %15, %distribution[%k] : !distribution
    }
  }
  return
}
