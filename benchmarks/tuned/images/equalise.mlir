// Histogram equalisation of each channel of an interleaved 8-bit RGB image.
//
// large: height=2999 width=4001
// small: height=59 width=77
// inputs: in=integers(30,200)
!in = memref<?x?x3xi8> // height, width, 3
!count = memref<3x256xi32> // 3, 256
!table = memref<3x256xi8> // 3, 256
!out = memref<?x?x3xi8> // height, width, 3

func.func @equalise(%height: index, %width: index, %in: !in, %count: !count, %table: !table,
    %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c255_f32 = arith.constant 255.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %c = 0 to 3 {
    affine.for %level = 0 to 256 {
      affine.store %c0_i32, %count[%c, %level] : !count
    }
  }
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      affine.for %c = 0 to 3 {
        %0 = affine.load %in[%y, %x, %c] : !in
        %1 = arith.extui %0 : i8 to i32
        %2 = arith.index_cast %1 : i32 to index
        %3 = memref.load %count[%c, %2] : !count
        %4 = arith.addi %3, %c1_i32 : i32
        memref.store %4, %count[%c, %2] : !count
      }
    }
  }
  %5 = arith.muli %height, %width : index
  %6 = arith.index_cast %5 : index to i64
  %7 = arith.sitofp %6 : i64 to f32
  %scale = arith.divf %c255_f32, %7 : f32
  affine.for %c = 0 to 3 {
    %below = affine.for %level = 0 to 256 iter_args(%below_in = %c0_i32) -> (i32) {
      %8 = affine.load %count[%c, %level] : !count
      %below_2 = arith.addi %below_in, %8 : i32
      %9 = arith.sitofp %below_2 : i32 to f32
      %10 = arith.mulf %9, %scale : f32
      %11 = arith.addf %10, %c0_5_f32 : f32
      %12 = arith.fptosi %11 : f32 to i32
      %13 = arith.trunci %12 : i32 to i8
      affine.store %13, %table[%c, %level] : !table
      affine.yield %below_2 : i32
    }
  }
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      affine.for %c = 0 to 3 {
        %14 = affine.load %in[%y, %x, %c] : !in
        %15 = arith.extui %14 : i8 to i32
        %16 = arith.index_cast %15 : i32 to index
        %17 = memref.load %table[%c, %16] : !table
        affine.store %17, %out[%y, %x, %c] : !out
      }
    }
  }
  return
}
