// Interleaved 8-bit RGB to three planes of BT.601 YUV, in fixed point.
//
// large: h=2160 w=3840
// small: h=50 w=100
// inputs: rgb=integers(0,256)
!rgb = memref<?x?x3xi8> // h, w, 3
!Y = memref<?x?xi8> // h, w
!U = memref<?x?xi8> // h, w
!V = memref<?x?xi8> // h, w

func.func @rgb_to_yuv(%h: index, %w: index, %rgb: !rgb, %Y: !Y, %U: !U, %V: !V) {
  %c66_i32 = arith.constant 66 : i32
  %c129_i32 = arith.constant 129 : i32
  %c25_i32 = arith.constant 25 : i32
  %c128_i32 = arith.constant 128 : i32
  %c8_i32 = arith.constant 8 : i32
  %c16_i32 = arith.constant 16 : i32
  %cm38_i32 = arith.constant -38 : i32
  %c74_i32 = arith.constant 74 : i32
  %c112_i32 = arith.constant 112 : i32
  %c94_i32 = arith.constant 94 : i32
  %c18_i32 = arith.constant 18 : i32
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %0 = affine.load %rgb[%y, %x, 0] : !rgb
      %r = arith.extui %0 : i8 to i32
      %1 = affine.load %rgb[%y, %x, 1] : !rgb
      %g = arith.extui %1 : i8 to i32
      %2 = affine.load %rgb[%y, %x, 2] : !rgb
      %b = arith.extui %2 : i8 to i32
      %3 = arith.muli %c66_i32, %r : i32
      %4 = arith.muli %c129_i32, %g : i32
      %5 = arith.addi %3, %4 : i32
      %6 = arith.muli %c25_i32, %b : i32
      %7 = arith.addi %5, %6 : i32
      %8 = arith.addi %7, %c128_i32 : i32
      %9 = arith.shrsi %8, %c8_i32 : i32
      %10 = arith.addi %9, %c16_i32 : i32
      %11 = arith.trunci %10 : i32 to i8
      affine.store %11, %Y[%y, %x] : !Y
      %12 = arith.muli %cm38_i32, %r : i32
      %13 = arith.muli %c74_i32, %g : i32
      %14 = arith.subi %12, %13 : i32
      %15 = arith.muli %c112_i32, %b : i32
      %16 = arith.addi %14, %15 : i32
      %17 = arith.addi %16, %c128_i32 : i32
      %18 = arith.shrsi %17, %c8_i32 : i32
      %19 = arith.addi %18, %c128_i32 : i32
      %20 = arith.trunci %19 : i32 to i8
      affine.store %20, %U[%y, %x] : !U
      %21 = arith.muli %c112_i32, %r : i32
      %22 = arith.muli %c94_i32, %g : i32
      %23 = arith.subi %21, %22 : i32
      %24 = arith.muli %c18_i32, %b : i32
      %25 = arith.subi %23, %24 : i32
      %26 = arith.addi %25, %c128_i32 : i32
      %27 = arith.shrsi %26, %c8_i32 : i32
      %28 = arith.addi %27, %c128_i32 : i32
      %29 = arith.trunci %28 : i32 to i8
      affine.store %29, %V[%y, %x] : !V
    }
  }
  return
}
