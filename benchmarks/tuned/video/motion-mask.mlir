// Sigma-delta background subtraction: each pixel's running median and spread over 8-bit video.
//
// large: frames=37 height=719 width=1277
// small: frames=5 height=39 width=63
// inputs: video=integers(0,256) background=integers(0,256) spread=integers(2,128)
!video = memref<?x?x?xi8> // frames, height, width
!background = memref<?x?xi8> // height, width
!spread = memref<?x?xi8> // height, width
!moving = memref<?x?x?xi8> // frames, height, width

func.func @motion_mask(%frames: index, %height: index, %width: index, %video: !video,
    %background: !background, %spread: !spread, %moving: !moving) {
  %c0_i32 = arith.constant 0 : i32
  %c2_i32 = arith.constant 2 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %f = 0 to %frames {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %pixel = affine.load %video[%f, %y, %x] : !video
        %pixel_2 = arith.extui %pixel : i8 to i32
        %level = affine.load %background[%y, %x] : !background
        %level_2 = arith.extui %level : i8 to i32
        %noise = affine.load %spread[%y, %x] : !spread
        %noise_2 = arith.extui %noise : i8 to i32
        %0 = arith.cmpi sgt, %pixel_2, %level_2 : i32
        %1 = arith.cmpi slt, %pixel_2, %level_2 : i32
        %2 = arith.extui %0 : i1 to i32
        %3 = arith.extui %1 : i1 to i32
        %4 = arith.subi %2, %3 : i32
        %level_3 = arith.addi %level_2, %4 : i32
        %5 = arith.subi %pixel_2, %level_3 : i32
        %gap = math.absi %5 : i32
        %6 = arith.cmpi ne, %gap, %c0_i32 : i32
        %noise_3 = scf.if %6 -> (i32) {
          %7 = arith.muli %c2_i32, %gap : i32
          %8 = arith.cmpi sgt, %7, %noise_2 : i32
          %9 = arith.muli %c2_i32, %gap : i32
          %10 = arith.cmpi slt, %9, %noise_2 : i32
          %11 = arith.extui %8 : i1 to i32
          %12 = arith.extui %10 : i1 to i32
          %13 = arith.subi %11, %12 : i32
          %noise_4 = arith.addi %noise_2, %13 : i32
          scf.yield %noise_4 : i32
        } else {
          scf.yield %noise_2 : i32
        }
        %14 = arith.maxsi %noise_3, %c2_i32 : i32
        %noise_5 = arith.minsi %14, %c255_i32 : i32
        %15 = arith.trunci %level_3 : i32 to i8
        affine.store %15, %background[%y, %x] : !background
        %16 = arith.trunci %noise_5 : i32 to i8
        affine.store %16, %spread[%y, %x] : !spread
        %17 = arith.cmpi sge, %gap, %noise_5 : i32
        %18 = arith.select %17, %c255_i32, %c0_i32 : i32
        %19 = arith.trunci %18 : i32 to i8
        affine.store %19, %moving[%f, %y, %x] : !moving
      }
    }
  }
  return
}
