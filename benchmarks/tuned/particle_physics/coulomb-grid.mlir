// The electrostatic potential on a 3-D grid, summed over atoms stored as x, y, z and charge.
//
// large: nz=23 ny=29 nx=37 atoms=601
// small: nz=7 ny=9 nx=19 atoms=53
// inputs: spacing=0.5 atom=uniform(-1,15)
!atom = memref<?x4xf32> // atoms, 4
!potential = memref<?x?x?xf32> // nz, ny, nx

func.func @coulomb_grid(%nz: index, %ny: index, %nx: index, %atoms: index, %spacing: f32,
    %atom: !atom, %potential: !potential) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %z = 0 to %nz {
    affine.for %y = 0 to %ny {
      affine.for %x = 0 to %nx {
        %sum = affine.for %a = 0 to %atoms iter_args(%sum_in = %c0_f32) -> (f32) {
          %0 = arith.index_cast %x : index to i64
          %1 = arith.sitofp %0 : i64 to f32
          %2 = arith.mulf %1, %spacing : f32
          %3 = affine.load %atom[%a, 0] : !atom
          %dx = arith.subf %2, %3 : f32
          %4 = arith.index_cast %y : index to i64
          %5 = arith.sitofp %4 : i64 to f32
          %6 = arith.mulf %5, %spacing : f32
          %7 = affine.load %atom[%a, 1] : !atom
          %dy = arith.subf %6, %7 : f32
          %8 = arith.index_cast %z : index to i64
          %9 = arith.sitofp %8 : i64 to f32
          %10 = arith.mulf %9, %spacing : f32
          %11 = affine.load %atom[%a, 2] : !atom
          %dz = arith.subf %10, %11 : f32
          %12 = affine.load %atom[%a, 3] : !atom
          %13 = arith.mulf %dx, %dx : f32
          %14 = arith.mulf %dy, %dy : f32
          %15 = arith.addf %13, %14 : f32
          %16 = arith.mulf %dz, %dz : f32
          %17 = arith.addf %15, %16 : f32
          %18 = math.sqrt %17 : f32
          %19 = arith.divf %12, %18 : f32
          %sum_2 = arith.addf %sum_in, %19 : f32
          affine.yield %sum_2 : f32
        }
        affine.store %sum, %potential[%z, %y, %x] : !potential
      }
    }
  }
  return
}
