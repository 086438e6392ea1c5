// The gradient of a 3x3 convolution's weights, channels last, with bounds tests for the padding.
//
// large: height=75 width=83 channels=45 filters=70
// small: height=11 width=13 channels=13 filters=19
// inputs: in=uniform(-1,1) upstream=uniform(-1,1) gradient=0
!in = memref<?x?x?xf32> // height, width, channels
!upstream = memref<?x?x?xf32> // height, width, filters
!gradient = memref<3x3x?x?xf32> // 3, 3, channels, filters

func.func @conv_gradient(%height: index, %width: index, %channels: index, %filters: index, %in: !in,
    %upstream: !upstream, %gradient: !gradient) {
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      affine.for %ky = 0 to 3 {
        affine.for %kx = 0 to 3 {
          %row = affine.apply affine_map<(d0, d1) -> (d0 + d1 - 1)>(%y, %ky)
          %column = affine.apply affine_map<(d0, d1) -> (d0 + d1 - 1)>(%x, %kx)
          affine.if affine_set<(d0, d1)[s0, s1] : (d0 >= 0, s0 - d0 - 1 >= 0, d1 >= 0, s1 - d1 - 1 >= 0)>(%row, %column)[%height, %width] {
            affine.for %c = 0 to %channels {
              affine.for %f = 0 to %filters {
                %0 = affine.load %in[%row, %column, %c] : !in
                %1 = affine.load %upstream[%y, %x, %f] : !upstream
                %2 = arith.mulf %0, %1 : f32
                %3 = affine.load %gradient[%ky, %kx, %c, %f] : !gradient
                %4 = arith.addf %3, %2 : f32
                affine.store %4, %gradient[%ky, %kx, %c, %f] : !gradient
              }
            }
          }
        }
      }
    }
  }
  return
}
