// A D2Q9 lattice Boltzmann fluid, with a cell's nine populations together: collide, then stream.
//
// large: steps=11 height=251 width=403
// small: steps=5 height=11 width=19
// inputs: omega=0.6 cx=uniform(-0.5,0.5) cy=uniform(-0.5,0.5) share=uniform(0.09,0.13) f=uniform(0.09,0.13)
!cx = memref<9xf64> // 9
!cy = memref<9xf64> // 9
!share = memref<9xf64> // 9
!f = memref<?x?x9xf64> // height, width, 9
!post = memref<?x?x9xf64> // height, width, 9

func.func @lattice_boltzmann(%steps: index, %height: index, %width: index, %omega: f64, %cx: !cx,
    %cy: !cy, %share: !share, %f: !f, %post: !post) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_5_f64 = arith.constant 1.5 : f64
  %c3_f64 = arith.constant 3.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %c0_5_f64 = arith.constant 0.5 : f64
  affine.for %t = 0 to %steps {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %density, %ux, %uy = affine.for %q = 0 to 9 iter_args(%density_in = %c0_f64, %ux_in = %c0_f64, %uy_in = %c0_f64) -> (f64, f64, f64) {
          %0 = affine.load %f[%y, %x, %q] : !f
          %density_2 = arith.addf %density_in, %0 : f64
          %1 = affine.load %cx[%q] : !cx
          %2 = affine.load %f[%y, %x, %q] : !f
          %3 = arith.mulf %1, %2 : f64
          %ux_2 = arith.addf %ux_in, %3 : f64
          %4 = affine.load %cy[%q] : !cy
          %5 = affine.load %f[%y, %x, %q] : !f
          %6 = arith.mulf %4, %5 : f64
          %uy_2 = arith.addf %uy_in, %6 : f64
          affine.yield %density_2, %ux_2, %uy_2 : f64, f64, f64
        }
        %ux_3 = arith.divf %ux, %density : f64
        %uy_3 = arith.divf %uy, %density : f64
        %7 = arith.mulf %ux_3, %ux_3 : f64
        %8 = arith.mulf %uy_3, %uy_3 : f64
        %9 = arith.addf %7, %8 : f64
        %speed = arith.mulf %c1_5_f64, %9 : f64
        affine.for %q = 0 to 9 {
          %10 = affine.load %cx[%q] : !cx
          %11 = arith.mulf %10, %ux_3 : f64
          %12 = affine.load %cy[%q] : !cy
          %13 = arith.mulf %12, %uy_3 : f64
          %14 = arith.addf %11, %13 : f64
          %along = arith.mulf %c3_f64, %14 : f64
          %15 = affine.load %share[%q] : !share
          %16 = arith.mulf %15, %density : f64
          %17 = arith.addf %c1_f64, %along : f64
          %18 = arith.mulf %c0_5_f64, %along : f64
          %19 = arith.mulf %18, %along : f64
          %20 = arith.addf %17, %19 : f64
          %21 = arith.subf %20, %speed : f64
          %balance = arith.mulf %16, %21 : f64
          %22 = affine.load %f[%y, %x, %q] : !f
          %23 = affine.load %f[%y, %x, %q] : !f
          %24 = arith.subf %balance, %23 : f64
          %25 = arith.mulf %omega, %24 : f64
          %26 = arith.addf %22, %25 : f64
          affine.store %26, %post[%y, %x, %q] : !post
        }
      }
    }
    affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
      affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
        affine.for %dy = 0 to 3 {
          affine.for %dx = 0 to 3 {
            %27 = affine.load %post[%y - %dy + 1, %x - %dx + 1, %dy * 3 + %dx] : !post
            affine.store %27, %f[%y, %x, %dy * 3 + %dx] : !f
          }
        }
      }
    }
  }
  return
}
