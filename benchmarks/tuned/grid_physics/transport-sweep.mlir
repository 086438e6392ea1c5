// Neutron transport in a slab by discrete ordinates: a diamond-difference sweep each way per angle.
//
// large: groups=47 angles=16 cells=5003
// small: groups=7 angles=8 cells=181
// inputs: dx=0.05 cosine=uniform(0.05,1) weight=uniform(0,1/angles) total=uniform(0.5,2)
!cosine = memref<?xf64> // angles
!weight = memref<?xf64> // angles
!total = memref<?x?xf64> // cells, groups
!source = memref<?x?xf64> // cells, groups
!flux = memref<?x?xf64> // cells, groups

func.func @transport_sweep(%groups: index, %angles: index, %cells: index, %dx: f64,
    %cosine: !cosine, %weight: !weight, %total: !total, %source: !source, %flux: !flux) {
  %c0_f64 = arith.constant 0.0 : f64
  %c2_f64 = arith.constant 2.0 : f64
  affine.for %i = 0 to %cells {
    affine.for %g = 0 to %groups {
      affine.store %c0_f64, %flux[%i, %g] : !flux
    }
  }
  affine.for %g = 0 to %groups {
    affine.for %a = 0 to %angles {
      %0 = affine.load %cosine[%a] : !cosine
      %1 = arith.mulf %c2_f64, %0 : f64
      %stream = arith.divf %1, %dx : f64
      %edge = affine.for %i = 0 to %cells iter_args(%edge_in = %c0_f64) -> (f64) {
        %2 = affine.load %source[%i, %g] : !source
        %3 = arith.mulf %stream, %edge_in : f64
        %4 = arith.addf %2, %3 : f64
        %5 = affine.load %total[%i, %g] : !total
        %6 = arith.addf %5, %stream : f64
        %centre = arith.divf %4, %6 : f64
        %7 = affine.load %weight[%a] : !weight
        %8 = arith.mulf %7, %centre : f64
        %9 = affine.load %flux[%i, %g] : !flux
        %10 = arith.addf %9, %8 : f64
        affine.store %10, %flux[%i, %g] : !flux
        %11 = arith.mulf %c2_f64, %centre : f64
        %edge_2 = arith.subf %11, %edge_in : f64
        affine.yield %edge_2 : f64
      }
      %edge_3 = affine.for %i_up = 0 to %cells iter_args(%edge_in_2 = %edge) -> (f64) {
        %i = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%i_up)[%cells]
        %12 = affine.load %source[%i, %g] : !source
        %13 = arith.mulf %stream, %edge_in_2 : f64
        %14 = arith.addf %12, %13 : f64
        %15 = affine.load %total[%i, %g] : !total
        %16 = arith.addf %15, %stream : f64
        %centre_2 = arith.divf %14, %16 : f64
        %17 = affine.load %weight[%a] : !weight
        %18 = arith.mulf %17, %centre_2 : f64
        %19 = affine.load %flux[%i, %g] : !flux
        %20 = arith.addf %19, %18 : f64
        affine.store %20, %flux[%i, %g] : !flux
        %21 = arith.mulf %c2_f64, %centre_2 : f64
        %edge_4 = arith.subf %21, %edge_in_2 : f64
        affine.yield %edge_4 : f64
      }
    }
  }
  return
}
