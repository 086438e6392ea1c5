// Total-variation denoising by Chambolle's projection, with an interleaved dual field.
//
// large: height=479 width=641 steps=61
// small: height=37 width=49 steps=3
// inputs: weight=0.1 dual=0 clean=0
!noisy = memref<?x?xf32> // height, width
!dual = memref<?x?x2xf32> // height, width, 2
!clean = memref<?x?xf32> // height, width

func.func @total_variation(%height: index, %width: index, %steps: index, %weight: f32,
    %noisy: !noisy, %dual: !dual, %clean: !clean) {
  %c0_125_f32 = arith.constant 0.125 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %y = 1 to %height {
      affine.for %x = 1 to %width {
        %0 = affine.load %noisy[%y, %x] : !noisy
        %1 = affine.load %dual[%y, %x, 0] : !dual
        %2 = affine.load %dual[%y, %x - 1, 0] : !dual
        %3 = arith.subf %1, %2 : f32
        %4 = affine.load %dual[%y, %x, 1] : !dual
        %5 = arith.addf %3, %4 : f32
        %6 = affine.load %dual[%y - 1, %x, 1] : !dual
        %7 = arith.subf %5, %6 : f32
        %8 = arith.mulf %weight, %7 : f32
        %9 = arith.subf %0, %8 : f32
        affine.store %9, %clean[%y, %x] : !clean
      }
    }
    %rate = arith.divf %c0_125_f32, %weight : f32
    affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
      affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
        %10 = affine.load %clean[%y, %x + 1] : !clean
        %11 = affine.load %clean[%y, %x] : !clean
        %gx = arith.subf %10, %11 : f32
        %12 = affine.load %clean[%y + 1, %x] : !clean
        %13 = affine.load %clean[%y, %x] : !clean
        %gy = arith.subf %12, %13 : f32
        %14 = arith.mulf %gx, %gx : f32
        %15 = arith.mulf %gy, %gy : f32
        %16 = arith.addf %14, %15 : f32
        %17 = math.sqrt %16 : f32
        %18 = arith.mulf %rate, %17 : f32
        %norm = arith.addf %c1_f32, %18 : f32
        %19 = affine.load %dual[%y, %x, 0] : !dual
        %20 = arith.mulf %rate, %gx : f32
        %21 = arith.subf %19, %20 : f32
        %22 = arith.divf %21, %norm : f32
        affine.store %22, %dual[%y, %x, 0] : !dual
        %23 = affine.load %dual[%y, %x, 1] : !dual
        %24 = arith.mulf %rate, %gy : f32
        %25 = arith.subf %23, %24 : f32
        %26 = arith.divf %25, %norm : f32
        affine.store %26, %dual[%y, %x, 1] : !dual
      }
    }
  }
  return
}
