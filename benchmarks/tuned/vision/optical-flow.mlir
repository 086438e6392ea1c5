// Horn-Schunck optical flow by Jacobi steps, with the two components of a pixel side by side.
//
// large: steps=41 height=479 width=641
// small: steps=7 height=25 width=37
// inputs: smoothness=0.25 ix=uniform(-1,1) iy=uniform(-1,1) it=uniform(-1,1) flow=0
!ix = memref<?x?xf32> // height, width
!iy = memref<?x?xf32> // height, width
!it = memref<?x?xf32> // height, width
!mean = memref<?x?x2xf32> // height, width, 2
!flow = memref<?x?x2xf32> // height + 2, width + 2, 2

func.func @optical_flow(%steps: index, %height: index, %width: index, %smoothness: f32, %ix: !ix,
    %iy: !iy, %it: !it, %mean: !mean, %flow: !flow) {
  %c0_25_f32 = arith.constant 0.25 : f32
  affine.for %t = 0 to %steps {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        affine.for %c = 0 to 2 {
          %0 = affine.load %flow[%y, %x + 1, %c] : !flow
          %1 = affine.load %flow[%y + 1, %x, %c] : !flow
          %2 = arith.addf %0, %1 : f32
          %3 = affine.load %flow[%y + 1, %x + 2, %c] : !flow
          %4 = arith.addf %2, %3 : f32
          %5 = affine.load %flow[%y + 2, %x + 1, %c] : !flow
          %6 = arith.addf %4, %5 : f32
          %7 = arith.mulf %c0_25_f32, %6 : f32
          affine.store %7, %mean[%y, %x, %c] : !mean
        }
      }
    }
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %gx = affine.load %ix[%y, %x] : !ix
        %gy = affine.load %iy[%y, %x] : !iy
        %u = affine.load %mean[%y, %x, 0] : !mean
        %v = affine.load %mean[%y, %x, 1] : !mean
        %8 = arith.mulf %gx, %u : f32
        %9 = arith.mulf %gy, %v : f32
        %10 = arith.addf %8, %9 : f32
        %11 = affine.load %it[%y, %x] : !it
        %12 = arith.addf %10, %11 : f32
        %13 = arith.mulf %gx, %gx : f32
        %14 = arith.addf %smoothness, %13 : f32
        %15 = arith.mulf %gy, %gy : f32
        %16 = arith.addf %14, %15 : f32
        %excess = arith.divf %12, %16 : f32
        %17 = arith.mulf %gx, %excess : f32
        %18 = arith.subf %u, %17 : f32
        affine.store %18, %flow[%y + 1, %x + 1, 0] : !flow
        %19 = arith.mulf %gy, %excess : f32
        %20 = arith.subf %v, %19 : f32
        affine.store %20, %flow[%y + 1, %x + 1, 1] : !flow
      }
    }
  }
  return
}
