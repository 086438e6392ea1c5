// A beam's particles tracked round a ring of drifts, quadrupoles and sextupoles, in f64.
//
// large: particles=2003 turns=21 magnets=97
// small: particles=201 turns=2 magnets=23
// inputs: magnet=uniform(0.01,0.05) beam=uniform(-0.001,0.001)
!magnet = memref<?x4xf64> // magnets, 4
!beam = memref<?x5xf64> // particles, 5

func.func @beam_tracking(%particles: index, %turns: index, %magnets: index, %magnet: !magnet,
    %beam: !beam) {
  %c0_03_f64 = arith.constant 0.03 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %c0_5_f64 = arith.constant 0.5 : f64
  affine.for %t = 0 to %turns {
    affine.for %m = 0 to %magnets {
      %length = affine.load %magnet[%m, 0] : !magnet
      %bend = affine.load %magnet[%m, 1] : !magnet
      %0 = affine.load %magnet[%m, 2] : !magnet
      %quadrupole = arith.subf %0, %c0_03_f64 : f64
      %sextupole = affine.load %magnet[%m, 3] : !magnet
      affine.for %p = 0 to %particles {
        %1 = affine.load %beam[%p, 4] : !beam
        %2 = arith.addf %c1_f64, %1 : f64
        %drift = arith.divf %length, %2 : f64
        %3 = affine.load %beam[%p, 0] : !beam
        %4 = affine.load %beam[%p, 1] : !beam
        %5 = arith.mulf %drift, %4 : f64
        %x = arith.addf %3, %5 : f64
        %6 = affine.load %beam[%p, 2] : !beam
        %7 = affine.load %beam[%p, 3] : !beam
        %8 = arith.mulf %drift, %7 : f64
        %y = arith.addf %6, %8 : f64
        affine.store %x, %beam[%p, 0] : !beam
        %9 = arith.addf %bend, %quadrupole : f64
        %10 = arith.mulf %9, %x : f64
        %11 = arith.mulf %c0_5_f64, %sextupole : f64
        %12 = arith.mulf %x, %x : f64
        %13 = arith.mulf %y, %y : f64
        %14 = arith.subf %12, %13 : f64
        %15 = arith.mulf %11, %14 : f64
        %16 = arith.addf %10, %15 : f64
        %17 = affine.load %beam[%p, 1] : !beam
        %18 = arith.subf %17, %16 : f64
        affine.store %18, %beam[%p, 1] : !beam
        affine.store %y, %beam[%p, 2] : !beam
        %19 = arith.subf %quadrupole, %bend : f64
        %20 = arith.mulf %19, %y : f64
        %21 = arith.mulf %sextupole, %x : f64
        %22 = arith.mulf %21, %y : f64
        %23 = arith.addf %20, %22 : f64
        %24 = affine.load %beam[%p, 3] : !beam
        %25 = arith.addf %24, %23 : f64
        affine.store %25, %beam[%p, 3] : !beam
      }
    }
  }
  return
}
