// NV12 video, whose interleaved chroma has half the resolution, to interleaved 8-bit RGBA.
//
// large: frames=7 rows=539 columns=959
// small: frames=2 rows=19 columns=35
// inputs: luma=integers(16,236) chroma=integers(16,241)
!luma = memref<?x?x?xi8> // frames, 2 * rows, 2 * columns
!chroma = memref<?x?x?x2xi8> // frames, rows, columns, 2
!out = memref<?x?x?x4xi8> // frames, 2 * rows, 2 * columns, 4

func.func @nv12_to_rgba(%frames: index, %rows: index, %columns: index, %luma: !luma,
    %chroma: !chroma, %out: !out) {
  %c16_i32 = arith.constant 16 : i32
  %c298_i32 = arith.constant 298 : i32
  %c128_i32 = arith.constant 128 : i32
  %c409_i32 = arith.constant 409 : i32
  %c8_i32 = arith.constant 8 : i32
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  %c100_i32 = arith.constant 100 : i32
  %c208_i32 = arith.constant 208 : i32
  %c516_i32 = arith.constant 516 : i32
  %cm1_i8 = arith.constant -1 : i8
  affine.for %f = 0 to %frames {
    affine.for %y = 0 to affine_map<()[s0] -> (s0 * 2)>()[%rows] {
      affine.for %x = 0 to affine_map<()[s0] -> (s0 * 2)>()[%columns] {
        %0 = affine.load %luma[%f, %y, %x] : !luma
        %1 = arith.extui %0 : i8 to i32
        %2 = arith.subi %1, %c16_i32 : i32
        %3 = arith.muli %c298_i32, %2 : i32
        %grey = arith.addi %3, %c128_i32 : i32
        %4 = affine.load %chroma[%f, %y floordiv 2, %x floordiv 2, 0] : !chroma
        %5 = arith.extui %4 : i8 to i32
        %u = arith.subi %5, %c128_i32 : i32
        %6 = affine.load %chroma[%f, %y floordiv 2, %x floordiv 2, 1] : !chroma
        %7 = arith.extui %6 : i8 to i32
        %v = arith.subi %7, %c128_i32 : i32
        %8 = arith.muli %c409_i32, %v : i32
        %9 = arith.addi %grey, %8 : i32
        %10 = arith.shrsi %9, %c8_i32 : i32
        %11 = arith.maxsi %10, %c0_i32 : i32
        %12 = arith.minsi %11, %c255_i32 : i32
        %13 = arith.trunci %12 : i32 to i8
        affine.store %13, %out[%f, %y, %x, 0] : !out
        %14 = arith.muli %c100_i32, %u : i32
        %15 = arith.subi %grey, %14 : i32
        %16 = arith.muli %c208_i32, %v : i32
        %17 = arith.subi %15, %16 : i32
        %18 = arith.shrsi %17, %c8_i32 : i32
        %19 = arith.maxsi %18, %c0_i32 : i32
        %20 = arith.minsi %19, %c255_i32 : i32
        %21 = arith.trunci %20 : i32 to i8
        affine.store %21, %out[%f, %y, %x, 1] : !out
        %22 = arith.muli %c516_i32, %u : i32
        %23 = arith.addi %grey, %22 : i32
        %24 = arith.shrsi %23, %c8_i32 : i32
        %25 = arith.maxsi %24, %c0_i32 : i32
        %26 = arith.minsi %25, %c255_i32 : i32
        %27 = arith.trunci %26 : i32 to i8
        affine.store %27, %out[%f, %y, %x, 2] : !out
        affine.store %cm1_i8, %out[%f, %y, %x, 3] : !out
      }
    }
  }
  return
}
