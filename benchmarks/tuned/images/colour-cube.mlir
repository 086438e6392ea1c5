// Colour grading of interleaved 8-bit RGB through a 17x17x17 table, by trilinear interpolation.
//
// large: height=721 width=1283
// small: height=41 width=67
// inputs: in=integers(0,256) cube=integers(0,256)
!in = memref<?x?x3xi8> // height, width, 3
!cube = memref<17x17x17x3xi8> // 17, 17, 17, 3
!out = memref<?x?x3xi8> // height, width, 3

func.func @colour_cube(%height: index, %width: index, %in: !in, %cube: !cube, %out: !out) {
  %c4_i32 = arith.constant 4 : i32
  %c15_i32 = arith.constant 15 : i32
  %c16_i32 = arith.constant 16 : i32
  %c1_i32 = arith.constant 1 : i32
  %c2048_i32 = arith.constant 2048 : i32
  %c12_i32 = arith.constant 12 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %red = affine.load %in[%y, %x, 0] : !in
      %red_2 = arith.extui %red : i8 to i32
      %green = affine.load %in[%y, %x, 1] : !in
      %green_2 = arith.extui %green : i8 to i32
      %blue = affine.load %in[%y, %x, 2] : !in
      %blue_2 = arith.extui %blue : i8 to i32
      %r = arith.shrsi %red_2, %c4_i32 : i32
      %g = arith.shrsi %green_2, %c4_i32 : i32
      %b = arith.shrsi %blue_2, %c4_i32 : i32
      %fr = arith.andi %red_2, %c15_i32 : i32
      %fg = arith.andi %green_2, %c15_i32 : i32
      %fb = arith.andi %blue_2, %c15_i32 : i32
      affine.for %c = 0 to 3 {
        %0 = arith.index_cast %r : i32 to index
        %1 = arith.index_cast %g : i32 to index
        %2 = arith.index_cast %b : i32 to index
        %3 = memref.load %cube[%0, %1, %2, %c] : !cube
        %4 = arith.subi %c16_i32, %fb : i32
        %5 = arith.extui %3 : i8 to i32
        %6 = arith.muli %5, %4 : i32
        %7 = arith.index_cast %r : i32 to index
        %8 = arith.index_cast %g : i32 to index
        %9 = arith.addi %b, %c1_i32 : i32
        %10 = arith.index_cast %9 : i32 to index
        %11 = memref.load %cube[%7, %8, %10, %c] : !cube
        %12 = arith.extui %11 : i8 to i32
        %13 = arith.muli %12, %fb : i32
        %v00 = arith.addi %6, %13 : i32
        %14 = arith.index_cast %r : i32 to index
        %15 = arith.addi %g, %c1_i32 : i32
        %16 = arith.index_cast %15 : i32 to index
        %17 = arith.index_cast %b : i32 to index
        %18 = memref.load %cube[%14, %16, %17, %c] : !cube
        %19 = arith.subi %c16_i32, %fb : i32
        %20 = arith.extui %18 : i8 to i32
        %21 = arith.muli %20, %19 : i32
        %22 = arith.index_cast %r : i32 to index
        %23 = arith.addi %g, %c1_i32 : i32
        %24 = arith.index_cast %23 : i32 to index
        %25 = arith.addi %b, %c1_i32 : i32
        %26 = arith.index_cast %25 : i32 to index
        %27 = memref.load %cube[%22, %24, %26, %c] : !cube
        %28 = arith.extui %27 : i8 to i32
        %29 = arith.muli %28, %fb : i32
        %v01 = arith.addi %21, %29 : i32
        %30 = arith.addi %r, %c1_i32 : i32
        %31 = arith.index_cast %30 : i32 to index
        %32 = arith.index_cast %g : i32 to index
        %33 = arith.index_cast %b : i32 to index
        %34 = memref.load %cube[%31, %32, %33, %c] : !cube
        %35 = arith.subi %c16_i32, %fb : i32
        %36 = arith.extui %34 : i8 to i32
        %37 = arith.muli %36, %35 : i32
        %38 = arith.addi %r, %c1_i32 : i32
        %39 = arith.index_cast %38 : i32 to index
        %40 = arith.index_cast %g : i32 to index
        %41 = arith.addi %b, %c1_i32 : i32
        %42 = arith.index_cast %41 : i32 to index
        %43 = memref.load %cube[%39, %40, %42, %c] : !cube
        %44 = arith.extui %43 : i8 to i32
        %45 = arith.muli %44, %fb : i32
        %v10 = arith.addi %37, %45 : i32
        %46 = arith.addi %r, %c1_i32 : i32
        %47 = arith.index_cast %46 : i32 to index
        %48 = arith.addi %g, %c1_i32 : i32
        %49 = arith.index_cast %48 : i32 to index
        %50 = arith.index_cast %b : i32 to index
        %51 = memref.load %cube[%47, %49, %50, %c] : !cube
        %52 = arith.subi %c16_i32, %fb : i32
        %53 = arith.extui %51 : i8 to i32
        %54 = arith.muli %53, %52 : i32
        %55 = arith.addi %r, %c1_i32 : i32
        %56 = arith.index_cast %55 : i32 to index
        %57 = arith.addi %g, %c1_i32 : i32
        %58 = arith.index_cast %57 : i32 to index
        %59 = arith.addi %b, %c1_i32 : i32
        %60 = arith.index_cast %59 : i32 to index
        %61 = memref.load %cube[%56, %58, %60, %c] : !cube
        %62 = arith.extui %61 : i8 to i32
        %63 = arith.muli %62, %fb : i32
        %v11 = arith.addi %54, %63 : i32
        %64 = arith.subi %c16_i32, %fg : i32
        %65 = arith.muli %v00, %64 : i32
        %66 = arith.muli %v01, %fg : i32
        %v0 = arith.addi %65, %66 : i32
        %67 = arith.subi %c16_i32, %fg : i32
        %68 = arith.muli %v10, %67 : i32
        %69 = arith.muli %v11, %fg : i32
        %v1 = arith.addi %68, %69 : i32
        %70 = arith.subi %c16_i32, %fr : i32
        %71 = arith.muli %v0, %70 : i32
        %72 = arith.muli %v1, %fr : i32
        %73 = arith.addi %71, %72 : i32
        %74 = arith.addi %73, %c2048_i32 : i32
        %75 = arith.shrsi %74, %c12_i32 : i32
        %76 = arith.trunci %75 : i32 to i8
        affine.store %76, %out[%y, %x, %c] : !out
      }
    }
  }
  return
}
