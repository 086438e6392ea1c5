// The Sobel edge strength of an 8-bit image, as the sum of the gradients' magnitudes.
//
// large: height=4323 width=7683
// small: height=101 width=157
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // height, width
!out = memref<?x?xi8> // height, width

func.func @sobel(%height: index, %width: index, %in: !in, %out: !out) {
  %c2_i32 = arith.constant 2 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
    affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
      %0 = affine.load %in[%y - 1, %x + 1] : !in
      %1 = affine.load %in[%y, %x + 1] : !in
      %2 = arith.extui %1 : i8 to i32
      %3 = arith.muli %c2_i32, %2 : i32
      %4 = arith.extui %0 : i8 to i32
      %5 = arith.addi %4, %3 : i32
      %6 = affine.load %in[%y + 1, %x + 1] : !in
      %7 = arith.extui %6 : i8 to i32
      %8 = arith.addi %5, %7 : i32
      %9 = affine.load %in[%y - 1, %x - 1] : !in
      %10 = arith.extui %9 : i8 to i32
      %11 = arith.subi %8, %10 : i32
      %12 = affine.load %in[%y, %x - 1] : !in
      %13 = arith.extui %12 : i8 to i32
      %14 = arith.muli %c2_i32, %13 : i32
      %15 = arith.subi %11, %14 : i32
      %16 = affine.load %in[%y + 1, %x - 1] : !in
      %17 = arith.extui %16 : i8 to i32
      %across = arith.subi %15, %17 : i32
      %18 = affine.load %in[%y + 1, %x - 1] : !in
      %19 = affine.load %in[%y + 1, %x] : !in
      %20 = arith.extui %19 : i8 to i32
      %21 = arith.muli %c2_i32, %20 : i32
      %22 = arith.extui %18 : i8 to i32
      %23 = arith.addi %22, %21 : i32
      %24 = affine.load %in[%y + 1, %x + 1] : !in
      %25 = arith.extui %24 : i8 to i32
      %26 = arith.addi %23, %25 : i32
      %27 = affine.load %in[%y - 1, %x - 1] : !in
      %28 = arith.extui %27 : i8 to i32
      %29 = arith.subi %26, %28 : i32
      %30 = affine.load %in[%y - 1, %x] : !in
      %31 = arith.extui %30 : i8 to i32
      %32 = arith.muli %c2_i32, %31 : i32
      %33 = arith.subi %29, %32 : i32
      %34 = affine.load %in[%y - 1, %x + 1] : !in
      %35 = arith.extui %34 : i8 to i32
      %down = arith.subi %33, %35 : i32
      %36 = math.absi %across : i32
      %37 = math.absi %down : i32
      %38 = arith.addi %36, %37 : i32
      %39 = arith.shrsi %38, %c2_i32 : i32
      %40 = arith.minsi %39, %c255_i32 : i32
      %41 = arith.trunci %40 : i32 to i8
      affine.store %41, %out[%y, %x] : !out
    }
  }
  return
}
