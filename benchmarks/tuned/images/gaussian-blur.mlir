// A separable 5x5 binomial blur of an 8-bit image: along the rows, then down the columns.
//
// large: h=2160 w=3840
// small: h=60 w=110
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // h, w
!rows = memref<?x?xi16> // h, w
!out = memref<?x?xi8> // h, w

func.func @gaussian_blur(%h: index, %w: index, %in: !in, %rows: !rows, %out: !out) {
  %c4_i32 = arith.constant 4 : i32
  %c6_i32 = arith.constant 6 : i32
  %c128_i32 = arith.constant 128 : i32
  %c8_i32 = arith.constant 8 : i32
  affine.for %y = 0 to %h {
    affine.for %x = 2 to affine_map<()[s0] -> (s0 - 2)>()[%w] {
      %0 = affine.load %in[%y, %x - 2] : !in
      %1 = arith.extui %0 : i8 to i32
      %2 = affine.load %in[%y, %x - 1] : !in
      %3 = arith.extui %2 : i8 to i32
      %4 = arith.muli %c4_i32, %3 : i32
      %5 = arith.addi %1, %4 : i32
      %6 = affine.load %in[%y, %x] : !in
      %7 = arith.extui %6 : i8 to i32
      %8 = arith.muli %c6_i32, %7 : i32
      %9 = arith.addi %5, %8 : i32
      %10 = affine.load %in[%y, %x + 1] : !in
      %11 = arith.extui %10 : i8 to i32
      %12 = arith.muli %c4_i32, %11 : i32
      %13 = arith.addi %9, %12 : i32
      %14 = affine.load %in[%y, %x + 2] : !in
      %15 = arith.extui %14 : i8 to i32
      %16 = arith.addi %13, %15 : i32
      %17 = arith.trunci %16 : i32 to i16
      affine.store %17, %rows[%y, %x] : !rows
    }
  }
  affine.for %y = 2 to affine_map<()[s0] -> (s0 - 2)>()[%h] {
    affine.for %x = 2 to affine_map<()[s0] -> (s0 - 2)>()[%w] {
      %18 = affine.load %rows[%y - 2, %x] : !rows
      %19 = arith.extui %18 : i16 to i32
      %20 = affine.load %rows[%y - 1, %x] : !rows
      %21 = arith.extui %20 : i16 to i32
      %22 = arith.muli %c4_i32, %21 : i32
      %23 = arith.addi %19, %22 : i32
      %24 = affine.load %rows[%y, %x] : !rows
      %25 = arith.extui %24 : i16 to i32
      %26 = arith.muli %c6_i32, %25 : i32
      %27 = arith.addi %23, %26 : i32
      %28 = affine.load %rows[%y + 1, %x] : !rows
      %29 = arith.extui %28 : i16 to i32
      %30 = arith.muli %c4_i32, %29 : i32
      %31 = arith.addi %27, %30 : i32
      %32 = affine.load %rows[%y + 2, %x] : !rows
      %33 = arith.extui %32 : i16 to i32
      %sum = arith.addi %31, %33 : i32
      %34 = arith.addi %sum, %c128_i32 : i32
      %35 = arith.shrsi %34, %c8_i32 : i32
      %36 = arith.trunci %35 : i32 to i8
      affine.store %36, %out[%y, %x] : !out
    }
  }
  return
}
