// Radiative heat exchange: what each patch receives from those that face it, by their view factors.
//
// large: patches=1709
// small: patches=211
// inputs: centre=uniform(0,10) normal=uniform(-1,1) area=uniform(0.001,0.01) temperature=uniform(280,900)
!centre = memref<?x3xf64> // patches, 3
!normal = memref<?x3xf64> // patches, 3
!area = memref<?xf64> // patches
!temperature = memref<?xf64> // patches
!received = memref<?xf64> // patches

func.func @view_factors(%patches: index, %centre: !centre, %normal: !normal, %area: !area,
    %temperature: !temperature, %received: !received) {
  %c0 = arith.constant 0.0 : f64
  %c3_141592653589793 = arith.constant 3.141592653589793 : f64
  %c5_670374419em08 = arith.constant 5.670374419e-08 : f64
  affine.for %i = 0 to %patches {
    %flux = affine.for %j = 0 to %patches iter_args(%flux_in = %c0) -> (f64) {
      %square, %leaving, %arriving = affine.for %d = 0 to 3 iter_args(%square_in = %c0, %leaving_in = %c0, %arriving_in = %c0) -> (f64, f64, f64) {
        %0 = affine.load %centre[%j, %d] : !centre
        %1 = affine.load %centre[%i, %d] : !centre
        %gap = arith.subf %0, %1 : f64
        %2 = arith.mulf %gap, %gap : f64
        %square_2 = arith.addf %square_in, %2 : f64
        %3 = affine.load %normal[%i, %d] : !normal
        %4 = arith.mulf %3, %gap : f64
        %arriving_2 = arith.addf %arriving_in, %4 : f64
        %5 = affine.load %normal[%j, %d] : !normal
        %6 = arith.mulf %5, %gap : f64
        %leaving_2 = arith.subf %leaving_in, %6 : f64
        affine.yield %square_2, %leaving_2, %arriving_2 : f64, f64, f64
      }
      %7 = arith.cmpf ogt, %arriving, %c0 : f64
      %8 = arith.cmpf ogt, %leaving, %c0 : f64
      %9 = arith.andi %7, %8 : i1
      %flux_2 = scf.if %9 -> (f64) {
        %10 = arith.mulf %arriving, %leaving : f64
        %11 = affine.load %area[%j] : !area
        %12 = arith.mulf %10, %11 : f64
        %13 = arith.mulf %c3_141592653589793, %square : f64
        %14 = arith.mulf %13, %square : f64
        %factor = arith.divf %12, %14 : f64
        %15 = affine.load %temperature[%j] : !temperature
        %16 = affine.load %temperature[%j] : !temperature
        %t2 = arith.mulf %15, %16 : f64
        %17 = arith.mulf %factor, %c5_670374419em08 : f64
        %18 = arith.mulf %17, %t2 : f64
        %19 = arith.mulf %18, %t2 : f64
        %flux_3 = arith.addf %flux_in, %19 : f64
        scf.yield %flux_3 : f64
      } else {
        scf.yield %flux_in : f64
      }
      affine.yield %flux_2 : f64
    }
    affine.store %flux, %received[%i] : !received
  }
  return
}
