// Floyd-Steinberg dithering of a grey image to black and white, with the errors in sixteenths.
//
// large: height=2339 width=3307
// small: height=71 width=101
// inputs: in=integers(0,256) error=0
!in = memref<?x?xi8> // height, width
!error = memref<?x?xi16> // height + 1, width + 2
!out = memref<?x?xi8> // height, width

func.func @dither(%height: index, %width: index, %in: !in, %error: !error, %out: !out) {
  %c8_i32 = arith.constant 8 : i32
  %c4_i32 = arith.constant 4 : i32
  %c128_i32 = arith.constant 128 : i32
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  %c7_i32 = arith.constant 7 : i32
  %c3_i32 = arith.constant 3 : i32
  %c5_i32 = arith.constant 5 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %0 = affine.load %in[%y, %x] : !in
      %1 = affine.load %error[%y, %x + 1] : !error
      %2 = arith.extsi %1 : i16 to i32
      %3 = arith.addi %2, %c8_i32 : i32
      %4 = arith.shrsi %3, %c4_i32 : i32
      %5 = arith.extui %0 : i8 to i32
      %wanted = arith.addi %5, %4 : i32
      %6 = arith.cmpi slt, %wanted, %c128_i32 : i32
      %shown = arith.select %6, %c0_i32, %c255_i32 : i32
      %miss = arith.subi %wanted, %shown : i32
      %7 = arith.trunci %shown : i32 to i8
      affine.store %7, %out[%y, %x] : !out
      %8 = arith.muli %c7_i32, %miss : i32
      %9 = affine.load %error[%y, %x + 2] : !error
      %10 = arith.extsi %9 : i16 to i32
      %11 = arith.addi %10, %8 : i32
      %12 = arith.trunci %11 : i32 to i16
      affine.store %12, %error[%y, %x + 2] : !error
      %13 = arith.muli %c3_i32, %miss : i32
      %14 = affine.load %error[%y + 1, %x] : !error
      %15 = arith.extsi %14 : i16 to i32
      %16 = arith.addi %15, %13 : i32
      %17 = arith.trunci %16 : i32 to i16
      affine.store %17, %error[%y + 1, %x] : !error
      %18 = arith.muli %c5_i32, %miss : i32
      %19 = affine.load %error[%y + 1, %x + 1] : !error
      %20 = arith.extsi %19 : i16 to i32
      %21 = arith.addi %20, %18 : i32
      %22 = arith.trunci %21 : i32 to i16
      affine.store %22, %error[%y + 1, %x + 1] : !error
      %23 = affine.load %error[%y + 1, %x + 2] : !error
      %24 = arith.extsi %23 : i16 to i32
      %25 = arith.addi %24, %miss : i32
      %26 = arith.trunci %25 : i32 to i16
      affine.store %26, %error[%y + 1, %x + 2] : !error
    }
  }
  return
}
