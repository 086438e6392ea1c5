// Lens undistortion of an 8-bit image by a radial model, sampled bilinearly and black outside.
//
// large: height=1535 width=2047
// small: height=93 width=125
// inputs: k1=0.12 k2=0.03 focal=width in=integers(0,256)
!in = memref<?x?xi8> // height, width
!out = memref<?x?xi8> // height, width

func.func @undistort(%height: index, %width: index, %k1: f32, %k2: f32, %focal: f32, %in: !in,
    %out: !out) {
  %c0_5_f32 = arith.constant 0.5 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  %0 = arith.index_cast %width : index to i64
  %1 = arith.sitofp %0 : i64 to f32
  %cx = arith.mulf %c0_5_f32, %1 : f32
  %2 = arith.index_cast %height : index to i64
  %3 = arith.sitofp %2 : i64 to f32
  %cy = arith.mulf %c0_5_f32, %3 : f32
  %inverse = arith.divf %c1_f32, %focal : f32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %4 = arith.index_cast %x : index to i64
      %5 = arith.sitofp %4 : i64 to f32
      %6 = arith.subf %5, %cx : f32
      %u = arith.mulf %6, %inverse : f32
      %7 = arith.index_cast %y : index to i64
      %8 = arith.sitofp %7 : i64 to f32
      %9 = arith.subf %8, %cy : f32
      %v = arith.mulf %9, %inverse : f32
      %10 = arith.mulf %u, %u : f32
      %11 = arith.mulf %v, %v : f32
      %r2 = arith.addf %10, %11 : f32
      %12 = arith.mulf %r2, %k2 : f32
      %13 = arith.addf %k1, %12 : f32
      %14 = arith.mulf %r2, %13 : f32
      %15 = arith.addf %c1_f32, %14 : f32
      %stretch = arith.mulf %focal, %15 : f32
      %16 = arith.mulf %u, %stretch : f32
      %sx = arith.addf %cx, %16 : f32
      %17 = arith.mulf %v, %stretch : f32
      %sy = arith.addf %cy, %17 : f32
      %18 = arith.cmpf oge, %sx, %c0_f32 : f32
      %19 = arith.subi %width, %c1 : index
      %20 = arith.index_cast %19 : index to i64
      %21 = arith.sitofp %20 : i64 to f32
      %22 = arith.cmpf olt, %sx, %21 : f32
      %23 = arith.andi %18, %22 : i1
      %24 = arith.cmpf oge, %sy, %c0_f32 : f32
      %25 = arith.andi %23, %24 : i1
      %26 = arith.subi %height, %c1 : index
      %27 = arith.index_cast %26 : index to i64
      %28 = arith.sitofp %27 : i64 to f32
      %29 = arith.cmpf olt, %sy, %28 : f32
      %30 = arith.andi %25, %29 : i1
      %value = scf.if %30 -> (f32) {
        %i = arith.fptosi %sy : f32 to i32
        %j = arith.fptosi %sx : f32 to i32
        %31 = arith.sitofp %i : i32 to f32
        %fy = arith.subf %sy, %31 : f32
        %32 = arith.sitofp %j : i32 to f32
        %fx = arith.subf %sx, %32 : f32
        %33 = arith.index_cast %i : i32 to index
        %34 = arith.index_cast %j : i32 to index
        %35 = memref.load %in[%33, %34] : !in
        %36 = arith.index_cast %i : i32 to index
        %37 = arith.addi %j, %c1_i32 : i32
        %38 = arith.index_cast %37 : i32 to index
        %39 = memref.load %in[%36, %38] : !in
        %40 = arith.index_cast %i : i32 to index
        %41 = arith.index_cast %j : i32 to index
        %42 = memref.load %in[%40, %41] : !in
        %43 = arith.extui %39 : i8 to i32
        %44 = arith.extui %42 : i8 to i32
        %45 = arith.subi %43, %44 : i32
        %46 = arith.sitofp %45 : i32 to f32
        %47 = arith.mulf %fx, %46 : f32
        %48 = arith.extui %35 : i8 to i32
        %49 = arith.sitofp %48 : i32 to f32
        %top = arith.addf %49, %47 : f32
        %50 = arith.addi %i, %c1_i32 : i32
        %51 = arith.index_cast %50 : i32 to index
        %52 = arith.index_cast %j : i32 to index
        %53 = memref.load %in[%51, %52] : !in
        %54 = arith.addi %i, %c1_i32 : i32
        %55 = arith.index_cast %54 : i32 to index
        %56 = arith.addi %j, %c1_i32 : i32
        %57 = arith.index_cast %56 : i32 to index
        %58 = memref.load %in[%55, %57] : !in
        %59 = arith.addi %i, %c1_i32 : i32
        %60 = arith.index_cast %59 : i32 to index
        %61 = arith.index_cast %j : i32 to index
        %62 = memref.load %in[%60, %61] : !in
        %63 = arith.extui %58 : i8 to i32
        %64 = arith.extui %62 : i8 to i32
        %65 = arith.subi %63, %64 : i32
        %66 = arith.sitofp %65 : i32 to f32
        %67 = arith.mulf %fx, %66 : f32
        %68 = arith.extui %53 : i8 to i32
        %69 = arith.sitofp %68 : i32 to f32
        %bottom = arith.addf %69, %67 : f32
        %70 = arith.subf %bottom, %top : f32
        %71 = arith.mulf %fy, %70 : f32
        %value_2 = arith.addf %top, %71 : f32
        scf.yield %value_2 : f32
      } else {
        scf.yield %c0_f32 : f32
      }
      %72 = arith.addf %value, %c0_5_f32 : f32
      %73 = arith.fptosi %72 : f32 to i32
      %74 = arith.trunci %73 : i32 to i8
      affine.store %74, %out[%y, %x] : !out
    }
  }
  return
}
