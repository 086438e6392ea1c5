// Gray-Scott reaction and diffusion, with the two concentrations of a cell side by side.
//
// large: steps=41 height=601 width=803
// small: steps=9 height=37 width=51
// inputs: feed=0.037 kill=0.06 now=uniform(0.2,0.5)
!now = memref<?x?x2xf32> // height, width, 2
!next = memref<?x?x2xf32> // height, width, 2

func.func @gray_scott(%steps: index, %height: index, %width: index, %feed: f32, %kill: f32,
    %now: !now, %next: !next) {
  %c4_f32 = arith.constant 4.0 : f32
  %c0_16_f32 = arith.constant 0.16 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c0_08_f32 = arith.constant 0.08 : f32
  affine.for %t = 0 to %steps {
    affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
      affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
        %u = affine.load %now[%y, %x, 0] : !now
        %v = affine.load %now[%y, %x, 1] : !now
        %0 = affine.load %now[%y - 1, %x, 0] : !now
        %1 = affine.load %now[%y + 1, %x, 0] : !now
        %2 = arith.addf %0, %1 : f32
        %3 = affine.load %now[%y, %x - 1, 0] : !now
        %4 = arith.addf %2, %3 : f32
        %5 = affine.load %now[%y, %x + 1, 0] : !now
        %6 = arith.addf %4, %5 : f32
        %7 = arith.mulf %c4_f32, %u : f32
        %du = arith.subf %6, %7 : f32
        %8 = affine.load %now[%y - 1, %x, 1] : !now
        %9 = affine.load %now[%y + 1, %x, 1] : !now
        %10 = arith.addf %8, %9 : f32
        %11 = affine.load %now[%y, %x - 1, 1] : !now
        %12 = arith.addf %10, %11 : f32
        %13 = affine.load %now[%y, %x + 1, 1] : !now
        %14 = arith.addf %12, %13 : f32
        %15 = arith.mulf %c4_f32, %v : f32
        %dv = arith.subf %14, %15 : f32
        %16 = arith.mulf %u, %v : f32
        %reaction = arith.mulf %16, %v : f32
        %17 = arith.mulf %c0_16_f32, %du : f32
        %18 = arith.addf %u, %17 : f32
        %19 = arith.subf %18, %reaction : f32
        %20 = arith.subf %c1_f32, %u : f32
        %21 = arith.mulf %feed, %20 : f32
        %22 = arith.addf %19, %21 : f32
        affine.store %22, %next[%y, %x, 0] : !next
        %23 = arith.mulf %c0_08_f32, %dv : f32
        %24 = arith.addf %v, %23 : f32
        %25 = arith.addf %24, %reaction : f32
        %26 = arith.addf %feed, %kill : f32
        %27 = arith.mulf %26, %v : f32
        %28 = arith.subf %25, %27 : f32
        affine.store %28, %next[%y, %x, 1] : !next
      }
    }
    affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
      affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
        affine.for %s = 0 to 2 {
          %29 = affine.load %next[%y, %x, %s] : !next
          affine.store %29, %now[%y, %x, %s] : !now
        }
      }
    }
  }
  return
}
