// The reciprocal-space energy of an Ewald sum, from the structure factor of each wave vector.
//
// large: waves=1331 atoms=1501
// small: waves=61 atoms=203
// inputs: damping=0.02 k=uniform(-6,6) position=uniform(0,10) charge=uniform(-1,1)
!k = memref<?x3xf64> // waves, 3
!position = memref<?x3xf64> // atoms, 3
!charge = memref<?xf64> // atoms
!factor = memref<?x2xf64> // waves, 2
!energy = memref<?xf64> // waves

func.func @ewald(%waves: index, %atoms: index, %damping: f64, %k: !k, %position: !position,
    %charge: !charge, %factor: !factor, %energy: !energy) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %w = 0 to %waves {
    %re, %im = affine.for %a = 0 to %atoms iter_args(%re_in = %c0_f64, %im_in = %c0_f64) -> (f64, f64) {
      %0 = affine.load %k[%w, 0] : !k
      %1 = affine.load %position[%a, 0] : !position
      %2 = arith.mulf %0, %1 : f64
      %3 = affine.load %k[%w, 1] : !k
      %4 = affine.load %position[%a, 1] : !position
      %5 = arith.mulf %3, %4 : f64
      %6 = arith.addf %2, %5 : f64
      %7 = affine.load %k[%w, 2] : !k
      %8 = affine.load %position[%a, 2] : !position
      %9 = arith.mulf %7, %8 : f64
      %phase = arith.addf %6, %9 : f64
      %10 = affine.load %charge[%a] : !charge
      %11 = math.cos %phase : f64
      %12 = arith.mulf %10, %11 : f64
      %re_2 = arith.addf %re_in, %12 : f64
      %13 = affine.load %charge[%a] : !charge
      %14 = math.sin %phase : f64
      %15 = arith.mulf %13, %14 : f64
      %im_2 = arith.addf %im_in, %15 : f64
      affine.yield %re_2, %im_2 : f64, f64
    }
    %16 = affine.load %k[%w, 0] : !k
    %17 = affine.load %k[%w, 0] : !k
    %18 = arith.mulf %16, %17 : f64
    %19 = affine.load %k[%w, 1] : !k
    %20 = affine.load %k[%w, 1] : !k
    %21 = arith.mulf %19, %20 : f64
    %22 = arith.addf %18, %21 : f64
    %23 = affine.load %k[%w, 2] : !k
    %24 = affine.load %k[%w, 2] : !k
    %25 = arith.mulf %23, %24 : f64
    %square = arith.addf %22, %25 : f64
    affine.store %re, %factor[%w, 0] : !factor
    affine.store %im, %factor[%w, 1] : !factor
    %26 = arith.negf %damping : f64
    %27 = arith.mulf %26, %square : f64
    %28 = math.exp %27 : f64
    %29 = arith.divf %28, %square : f64
    %30 = arith.mulf %re, %re : f64
    %31 = arith.mulf %im, %im : f64
    %32 = arith.addf %30, %31 : f64
    %33 = arith.mulf %29, %32 : f64
    affine.store %33, %energy[%w] : !energy
  }
  return
}
