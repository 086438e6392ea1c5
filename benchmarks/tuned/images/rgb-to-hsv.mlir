// Interleaved 8-bit RGB to interleaved hue, saturation and value, with the hue in half degrees.
//
// large: height=1279 width=1919
// small: height=59 width=83
// inputs: rgb=integers(0,256)
!rgb = memref<?x?x3xi8> // height, width, 3
!hsv = memref<?x?x3xi8> // height, width, 3

func.func @rgb_to_hsv(%height: index, %width: index, %rgb: !rgb, %hsv: !hsv) {
  %c0_i32 = arith.constant 0 : i32
  %c255_f32 = arith.constant 255.0 : f32
  %c30_f32 = arith.constant 30.0 : f32
  %c60_f32 = arith.constant 60.0 : f32
  %c120_f32 = arith.constant 120.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c180_f32 = arith.constant 180.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %r = affine.load %rgb[%y, %x, 0] : !rgb
      %r_2 = arith.extui %r : i8 to i32
      %g = affine.load %rgb[%y, %x, 1] : !rgb
      %g_2 = arith.extui %g : i8 to i32
      %b = affine.load %rgb[%y, %x, 2] : !rgb
      %b_2 = arith.extui %b : i8 to i32
      %0 = arith.maxsi %g_2, %b_2 : i32
      %top = arith.maxsi %r_2, %0 : i32
      %1 = arith.minsi %g_2, %b_2 : i32
      %2 = arith.minsi %r_2, %1 : i32
      %range = arith.subi %top, %2 : i32
      %3 = arith.cmpi sgt, %range, %c0_i32 : i32
      %saturation, %hue = scf.if %3 -> (f32, f32) {
        %4 = arith.sitofp %range : i32 to f32
        %5 = arith.mulf %c255_f32, %4 : f32
        %6 = arith.sitofp %top : i32 to f32
        %saturation_2 = arith.divf %5, %6 : f32
        %7 = arith.cmpi eq, %top, %r_2 : i32
        %hue_2 = scf.if %7 -> (f32) {
          %8 = arith.subi %g_2, %b_2 : i32
          %9 = arith.sitofp %8 : i32 to f32
          %10 = arith.mulf %c30_f32, %9 : f32
          %11 = arith.sitofp %range : i32 to f32
          %hue_3 = arith.divf %10, %11 : f32
          scf.yield %hue_3 : f32
        } else {
          %12 = arith.cmpi eq, %top, %g_2 : i32
          %hue_4 = scf.if %12 -> (f32) {
            %13 = arith.subi %b_2, %r_2 : i32
            %14 = arith.sitofp %13 : i32 to f32
            %15 = arith.mulf %c30_f32, %14 : f32
            %16 = arith.sitofp %range : i32 to f32
            %17 = arith.divf %15, %16 : f32
            %hue_5 = arith.addf %c60_f32, %17 : f32
            scf.yield %hue_5 : f32
          } else {
            %18 = arith.subi %r_2, %g_2 : i32
            %19 = arith.sitofp %18 : i32 to f32
            %20 = arith.mulf %c30_f32, %19 : f32
            %21 = arith.sitofp %range : i32 to f32
            %22 = arith.divf %20, %21 : f32
            %hue_6 = arith.addf %c120_f32, %22 : f32
            scf.yield %hue_6 : f32
          }
          scf.yield %hue_4 : f32
        }
        %23 = arith.cmpf olt, %hue_2, %c0_f32 : f32
        %hue_7 = scf.if %23 -> (f32) {
          %hue_8 = arith.addf %hue_2, %c180_f32 : f32
          scf.yield %hue_8 : f32
        } else {
          scf.yield %hue_2 : f32
        }
        scf.yield %saturation_2, %hue_7 : f32, f32
      } else {
        scf.yield %c0_f32, %c0_f32 : f32, f32
      }
      %24 = arith.fptosi %hue : f32 to i32
      %25 = arith.trunci %24 : i32 to i8
      affine.store %25, %hsv[%y, %x, 0] : !hsv
      %26 = arith.addf %saturation, %c0_5_f32 : f32
      %27 = arith.fptosi %26 : f32 to i32
      %28 = arith.trunci %27 : i32 to i8
      affine.store %28, %hsv[%y, %x, 1] : !hsv
      %29 = arith.trunci %top : i32 to i8
      affine.store %29, %hsv[%y, %x, 2] : !hsv
    }
  }
  return
}
