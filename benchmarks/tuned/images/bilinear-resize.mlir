// Bilinear resizing of an interleaved 8-bit RGB image, with the corners aligned.
//
// large: height=1531 width=2047 rows=901 columns=1203
// small: height=61 width=83 rows=43 columns=57
// inputs: in=integers(0,256)
!in = memref<?x?x3xi8> // rows, columns, 3
!out = memref<?x?x3xi8> // height, width, 3

func.func @bilinear_resize(%height: index, %width: index, %rows: index, %columns: index, %in: !in,
    %out: !out) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1_f32 = arith.constant 1.0 : f32
  %c1_i32 = arith.constant 1 : i32
  %c0_5_f32 = arith.constant 0.5 : f32
  %0 = arith.subi %rows, %c1 : index
  %1 = arith.index_cast %0 : index to i64
  %2 = arith.sitofp %1 : i64 to f32
  %3 = arith.subi %height, %c1 : index
  %4 = arith.index_cast %3 : index to i64
  %5 = arith.sitofp %4 : i64 to f32
  %down = arith.divf %2, %5 : f32
  %6 = arith.subi %columns, %c1 : index
  %7 = arith.index_cast %6 : index to i64
  %8 = arith.sitofp %7 : i64 to f32
  %9 = arith.subi %width, %c1 : index
  %10 = arith.index_cast %9 : index to i64
  %11 = arith.sitofp %10 : i64 to f32
  %across = arith.divf %8, %11 : f32
  affine.for %y = 0 to %height {
    %12 = arith.index_cast %y : index to i64
    %13 = arith.sitofp %12 : i64 to f32
    %v = arith.mulf %13, %down : f32
    %14 = arith.fptosi %v : f32 to i32
    %15 = arith.subi %rows, %c2 : index
    %16 = arith.index_cast %15 : index to i32
    %top = arith.minsi %14, %16 : i32
    %17 = arith.sitofp %top : i32 to f32
    %fy = arith.subf %v, %17 : f32
    affine.for %x = 0 to %width {
      %18 = arith.index_cast %x : index to i64
      %19 = arith.sitofp %18 : i64 to f32
      %u = arith.mulf %19, %across : f32
      %20 = arith.fptosi %u : f32 to i32
      %21 = arith.subi %columns, %c2 : index
      %22 = arith.index_cast %21 : index to i32
      %left = arith.minsi %20, %22 : i32
      %23 = arith.sitofp %left : i32 to f32
      %fx = arith.subf %u, %23 : f32
      affine.for %c = 0 to 3 {
        %24 = arith.subf %c1_f32, %fx : f32
        %25 = arith.index_cast %top : i32 to index
        %26 = arith.index_cast %left : i32 to index
        %27 = memref.load %in[%25, %26, %c] : !in
        %28 = arith.extui %27 : i8 to i32
        %29 = arith.sitofp %28 : i32 to f32
        %30 = arith.mulf %24, %29 : f32
        %31 = arith.index_cast %top : i32 to index
        %32 = arith.addi %left, %c1_i32 : i32
        %33 = arith.index_cast %32 : i32 to index
        %34 = memref.load %in[%31, %33, %c] : !in
        %35 = arith.extui %34 : i8 to i32
        %36 = arith.sitofp %35 : i32 to f32
        %37 = arith.mulf %fx, %36 : f32
        %upper = arith.addf %30, %37 : f32
        %38 = arith.subf %c1_f32, %fx : f32
        %39 = arith.addi %top, %c1_i32 : i32
        %40 = arith.index_cast %39 : i32 to index
        %41 = arith.index_cast %left : i32 to index
        %42 = memref.load %in[%40, %41, %c] : !in
        %43 = arith.extui %42 : i8 to i32
        %44 = arith.sitofp %43 : i32 to f32
        %45 = arith.mulf %38, %44 : f32
        %46 = arith.addi %top, %c1_i32 : i32
        %47 = arith.index_cast %46 : i32 to index
        %48 = arith.addi %left, %c1_i32 : i32
        %49 = arith.index_cast %48 : i32 to index
        %50 = memref.load %in[%47, %49, %c] : !in
        %51 = arith.extui %50 : i8 to i32
        %52 = arith.sitofp %51 : i32 to f32
        %53 = arith.mulf %fx, %52 : f32
        %lower = arith.addf %45, %53 : f32
        %54 = arith.subf %c1_f32, %fy : f32
        %55 = arith.mulf %54, %upper : f32
        %56 = arith.mulf %fy, %lower : f32
        %57 = arith.addf %55, %56 : f32
        %58 = arith.addf %57, %c0_5_f32 : f32
        %59 = arith.fptosi %58 : f32 to i32
        %60 = arith.trunci %59 : i32 to i8
        affine.store %60, %out[%y, %x, %c] : !out
      }
    }
  }
  return
}
