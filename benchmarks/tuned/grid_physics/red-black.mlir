// Poisson's equation by successive over-relaxation, on the red cells and then on the black.
//
// large: sweeps=31 height=701 width=903
// small: sweeps=7 height=37 width=51
// inputs: omega=1.7 source=uniform(-0.01,0.01)
!source = memref<?x?xf64> // height, width
!u = memref<?x?xf64> // height, width

func.func @red_black(%sweeps: index, %height: index, %width: index, %omega: f64, %source: !source,
    %u: !u) {
  %c0_25_f64 = arith.constant 0.25 : f64
  affine.for %t = 0 to %sweeps {
    affine.for %colour = 0 to 2 {
      affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
        affine.for %x = affine_map<(d0, d1) -> (((d0 + d1) mod 2) + 1)>(%y, %colour) to affine_map<()[s0] -> (s0 - 1)>()[%width] step 2 {
          %0 = affine.load %u[%y - 1, %x] : !u
          %1 = affine.load %u[%y + 1, %x] : !u
          %2 = arith.addf %0, %1 : f64
          %3 = affine.load %u[%y, %x - 1] : !u
          %4 = arith.addf %2, %3 : f64
          %5 = affine.load %u[%y, %x + 1] : !u
          %around = arith.addf %4, %5 : f64
          %6 = affine.load %source[%y, %x] : !source
          %7 = arith.subf %around, %6 : f64
          %8 = arith.mulf %c0_25_f64, %7 : f64
          %9 = affine.load %u[%y, %x] : !u
          %10 = arith.subf %8, %9 : f64
          %11 = arith.mulf %omega, %10 : f64
          %12 = affine.load %u[%y, %x] : !u
          %13 = arith.addf %12, %11 : f64
          affine.store %13, %u[%y, %x] : !u
        }
      }
    }
  }
  return
}
