// Blends weighted morph targets into the vertices of a mesh.
//
// large: vertices=48000 targets=26
// small: vertices=250 targets=8
// inputs: base=uniform(-1,1) offset=uniform(-0.1,0.1)
!weight = memref<?xf32> // targets
!base = memref<?x3xf32> // vertices, 3
!offset = memref<?x?x3xf32> // targets, vertices, 3
!out = memref<?x3xf32> // vertices, 3

func.func @morph_targets(%vertices: index, %targets: index, %weight: !weight, %base: !base,
    %offset: !offset, %out: !out) {
  affine.for %v = 0 to %vertices {
    affine.for %c = 0 to 3 {
      %out_new = affine.load %base[%v, %c] : !base
      affine.store %out_new, %out[%v, %c] : !out
    }
  }
  affine.for %t = 0 to %targets {
    affine.for %v = 0 to %vertices {
      affine.for %c = 0 to 3 {
        %weight_t = affine.load %weight[%t] : !weight
        %offset_tvc = affine.load %offset[%t, %v, %c] : !offset
        %product = arith.mulf %weight_t, %offset_tvc : f32
        %out_vc = affine.load %out[%v, %c] : !out
        %out_new_2 = arith.addf %out_vc, %product : f32
        affine.store %out_new_2, %out[%v, %c] : !out
      }
    }
  }
  return
}
