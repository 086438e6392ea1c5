// The acoustic wave equation in a varying medium: leapfrog in time, fourth order in space.
//
// large: steps=60 ny=801 nx=1201
// small: steps=12 ny=37 nx=51
// inputs: courant2=uniform(0.05,0.25) before=uniform(-1,1) now=uniform(-1,1)
!courant2 = memref<?x?xf32> // ny, nx
!before = memref<?x?xf32> // ny, nx
!now = memref<?x?xf32> // ny, nx
!next = memref<?x?xf32> // ny, nx

func.func @wave_2d(%steps: index, %ny: index, %nx: index, %courant2: !courant2, %before: !before,
    %now: !now, %next: !next) {
  %c1_3333334 = arith.constant 1.3333334 : f32
  %c0_083333336 = arith.constant 0.083333336 : f32
  %c5 = arith.constant 5.0 : f32
  %c2 = arith.constant 2.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %y = 2 to affine_map<()[s0] -> (s0 - 2)>()[%ny] {
      affine.for %x = 2 to affine_map<()[s0] -> (s0 - 2)>()[%nx] {
        %0 = affine.load %now[%y, %x - 1] : !now
        %1 = affine.load %now[%y, %x + 1] : !now
        %2 = arith.addf %0, %1 : f32
        %3 = affine.load %now[%y - 1, %x] : !now
        %4 = arith.addf %2, %3 : f32
        %5 = affine.load %now[%y + 1, %x] : !now
        %near = arith.addf %4, %5 : f32
        %6 = affine.load %now[%y, %x - 2] : !now
        %7 = affine.load %now[%y, %x + 2] : !now
        %8 = arith.addf %6, %7 : f32
        %9 = affine.load %now[%y - 2, %x] : !now
        %10 = arith.addf %8, %9 : f32
        %11 = affine.load %now[%y + 2, %x] : !now
        %far = arith.addf %10, %11 : f32
        %12 = arith.mulf %c1_3333334, %near : f32
        %13 = arith.mulf %c0_083333336, %far : f32
        %14 = arith.subf %12, %13 : f32
        %15 = affine.load %now[%y, %x] : !now
        %16 = arith.mulf %c5, %15 : f32
        %laplacian = arith.subf %14, %16 : f32
        %17 = affine.load %now[%y, %x] : !now
        %18 = arith.mulf %c2, %17 : f32
        %19 = affine.load %before[%y, %x] : !before
        %20 = arith.subf %18, %19 : f32
        %21 = affine.load %courant2[%y, %x] : !courant2
        %22 = arith.mulf %21, %laplacian : f32
        %23 = arith.addf %20, %22 : f32
        affine.store %23, %next[%y, %x] : !next
      }
    }
    affine.for %y = 2 to affine_map<()[s0] -> (s0 - 2)>()[%ny] {
      affine.for %x = 2 to affine_map<()[s0] -> (s0 - 2)>()[%nx] {
        %24 = affine.load %now[%y, %x] : !now
        affine.store %24, %before[%y, %x] : !before
        %25 = affine.load %next[%y, %x] : !next
        affine.store %25, %now[%y, %x] : !now
      }
    }
  }
  return
}
