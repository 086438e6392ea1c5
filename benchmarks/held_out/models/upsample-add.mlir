// Adds a coarse feature map, upsampled 2x by repetition, to the next level of a pyramid.
//
// large: channels=128 height=50 width=68
// small: channels=6 height=13 width=17
!coarse = memref<?x?x?xf32> // channels, height, width
!fine = memref<?x?x?xf32> // channels, 2 * height, 2 * width

func.func @upsample_add(%channels: index, %height: index, %width: index, %coarse: !coarse,
    %fine: !fine) {
  %c2 = arith.constant 2 : index
  affine.for %c = 0 to %channels {
    affine.for %y = 0 to affine_map<()[height] -> (height * 2)>()[%height] {
      affine.for %x = 0 to affine_map<()[width] -> (width * 2)>()[%width] {
        %quotient = arith.divsi %y, %c2 : index
        %quotient_2 = arith.divsi %x, %c2 : index
        %coarse_value = memref.load %coarse[%c, %quotient, %quotient_2] : !coarse
        %fine_cyx = affine.load %fine[%c, %y, %x] : !fine
        %fine_new = arith.addf %fine_cyx, %coarse_value : f32
        affine.store %fine_new, %fine[%c, %y, %x] : !fine
      }
    }
  }
  return
}
