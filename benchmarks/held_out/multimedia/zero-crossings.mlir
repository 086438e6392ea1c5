// The zero-crossing rate of each frame of speech.
//
// large: frames=6000 length=400
// small: frames=36 length=400
// inputs: pcm=integers(-8000,8000)
!pcm = memref<?x?xi16> // frames, length
!rate = memref<?xf32> // frames

func.func @zero_crossings(%frames: index, %length: index, %pcm: !pcm, %rate: !rate) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c1 = arith.constant 1 : index
  %count_slot = memref.alloca() : memref<i32>
  affine.for %f = 0 to %frames {
    memref.store %c0_i32, %count_slot[] : memref<i32>
    affine.for %i = 1 to %length {
      %pcm_fi = affine.load %pcm[%f, %i] : !pcm
      %pcm_fi_i32 = arith.extsi %pcm_fi : i16 to i32
      %is_less = arith.cmpi slt, %pcm_fi_i32, %c0_i32 : i32
      %pcm_value = affine.load %pcm[%f, %i - 1] : !pcm
      %pcm_value_i32 = arith.extsi %pcm_value : i16 to i32
      %is_less_2 = arith.cmpi slt, %pcm_value_i32, %c0_i32 : i32
      %is_less_i32 = arith.extui %is_less : i1 to i32
      %is_less_i32_2 = arith.extui %is_less_2 : i1 to i32
      %differs = arith.cmpi ne, %is_less_i32, %is_less_i32_2 : i32
      scf.if %differs {
        %count = memref.load %count_slot[] : memref<i32>
        %count_next = arith.addi %count, %c1_i32 : i32
        memref.store %count_next, %count_slot[] : memref<i32>
      }
    }
    %count_2 = memref.load %count_slot[] : memref<i32>
    %count_f32 = arith.sitofp %count_2 : i32 to f32
    %difference = arith.subi %length, %c1 : index
    %difference_i64 = arith.index_cast %difference : index to i64
    %difference_f32 = arith.sitofp %difference_i64 : i64 to f32
    %rate_new = arith.divf %count_f32, %difference_f32 : f32
    affine.store %rate_new, %rate[%f] : !rate
  }
  return
}
