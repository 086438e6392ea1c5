// Lennard-Jones forces and energies within a cut-off, over each atom's list of neighbours.
//
// large: atoms=60013 neighbours=75
// small: atoms=181 neighbours=27
// inputs: cutoff=6.25 position=uniform(0,4) list=integers(0,atoms)
!position = memref<?x3xf64> // atoms, 3
!list = memref<?x?xi32> // atoms, neighbours
!force = memref<?x3xf64> // atoms, 3
!energy = memref<?xf64> // atoms

func.func @lennard_jones(%atoms: index, %neighbours: index, %cutoff: f64, %position: !position,
    %list: !list, %force: !force, %energy: !energy) {
  %c0_f64 = arith.constant 0.0 : f64
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1_f64 = arith.constant 1.0 : f64
  %c48_f64 = arith.constant 48.0 : f64
  %c0_5_f64 = arith.constant 0.5 : f64
  %c2_f64 = arith.constant 2.0 : f64
  affine.for %i = 0 to %atoms {
    %fx, %fy, %fz, %total = affine.for %k = 0 to %neighbours iter_args(%fx_in = %c0_f64, %fy_in = %c0_f64, %fz_in = %c0_f64, %total_in = %c0_f64) -> (f64, f64, f64, f64) {
      %j = affine.load %list[%i, %k] : !list
      %0 = affine.load %position[%i, 0] : !position
      %1 = arith.index_cast %j : i32 to index
      %2 = memref.load %position[%1, %c0] : !position
      %dx = arith.subf %0, %2 : f64
      %3 = affine.load %position[%i, 1] : !position
      %4 = arith.index_cast %j : i32 to index
      %5 = memref.load %position[%4, %c1] : !position
      %dy = arith.subf %3, %5 : f64
      %6 = affine.load %position[%i, 2] : !position
      %7 = arith.index_cast %j : i32 to index
      %8 = memref.load %position[%7, %c2] : !position
      %dz = arith.subf %6, %8 : f64
      %9 = arith.mulf %dx, %dx : f64
      %10 = arith.mulf %dy, %dy : f64
      %11 = arith.addf %9, %10 : f64
      %12 = arith.mulf %dz, %dz : f64
      %square = arith.addf %11, %12 : f64
      %13 = arith.cmpf olt, %square, %cutoff : f64
      %14 = arith.index_cast %j : i32 to index
      %15 = arith.cmpi ne, %14, %i : index
      %16 = arith.andi %13, %15 : i1
      %fx_2, %fy_2, %fz_2, %total_2 = scf.if %16 -> (f64, f64, f64, f64) {
        %inverse = arith.divf %c1_f64, %square : f64
        %17 = arith.mulf %inverse, %inverse : f64
        %sixth = arith.mulf %17, %inverse : f64
        %18 = arith.mulf %c48_f64, %sixth : f64
        %19 = arith.subf %sixth, %c0_5_f64 : f64
        %20 = arith.mulf %18, %19 : f64
        %strength = arith.mulf %20, %inverse : f64
        %21 = arith.mulf %strength, %dx : f64
        %fx_3 = arith.addf %fx_in, %21 : f64
        %22 = arith.mulf %strength, %dy : f64
        %fy_3 = arith.addf %fy_in, %22 : f64
        %23 = arith.mulf %strength, %dz : f64
        %fz_3 = arith.addf %fz_in, %23 : f64
        %24 = arith.mulf %c2_f64, %sixth : f64
        %25 = arith.subf %sixth, %c1_f64 : f64
        %26 = arith.mulf %24, %25 : f64
        %total_3 = arith.addf %total_in, %26 : f64
        scf.yield %fx_3, %fy_3, %fz_3, %total_3 : f64, f64, f64, f64
      } else {
        scf.yield %fx_in, %fy_in, %fz_in, %total_in : f64, f64, f64, f64
      }
      affine.yield %fx_2, %fy_2, %fz_2, %total_2 : f64, f64, f64, f64
    }
    affine.store %fx, %force[%i, 0] : !force
    affine.store %fy, %force[%i, 1] : !force
    affine.store %fz, %force[%i, 2] : !force
    affine.store %total, %energy[%i] : !energy
  }
  return
}
