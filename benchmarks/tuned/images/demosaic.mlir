// Bilinear demosaicing of a 12-bit RGGB sensor, a 2x2 cell at a time, into interleaved RGB.
//
// large: rows=1703 columns=2205
// small: rows=25 columns=37
// inputs: raw=integers(0,4096)
!raw = memref<?x?xi16> // 2 * rows, 2 * columns
!rgb = memref<?x?x3xi16> // 2 * rows, 2 * columns, 3

func.func @demosaic(%rows: index, %columns: index, %raw: !raw, %rgb: !rgb) {
  %c2_i32 = arith.constant 2 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %r = 1 to affine_map<()[s0] -> (s0 - 1)>()[%rows] {
    affine.for %c = 1 to affine_map<()[s0] -> (s0 - 1)>()[%columns] {
      %0 = affine.load %raw[%r * 2, %c * 2] : !raw
      affine.store %0, %rgb[%r * 2, %c * 2, 0] : !rgb
      %1 = affine.load %raw[%r * 2 - 1, %c * 2] : !raw
      %2 = affine.load %raw[%r * 2 + 1, %c * 2] : !raw
      %3 = arith.extui %1 : i16 to i32
      %4 = arith.extui %2 : i16 to i32
      %5 = arith.addi %3, %4 : i32
      %6 = affine.load %raw[%r * 2, %c * 2 - 1] : !raw
      %7 = arith.extui %6 : i16 to i32
      %8 = arith.addi %5, %7 : i32
      %9 = affine.load %raw[%r * 2, %c * 2 + 1] : !raw
      %10 = arith.extui %9 : i16 to i32
      %11 = arith.addi %8, %10 : i32
      %12 = arith.shrsi %11, %c2_i32 : i32
      %13 = arith.trunci %12 : i32 to i16
      affine.store %13, %rgb[%r * 2, %c * 2, 1] : !rgb
      %14 = affine.load %raw[%r * 2 - 1, %c * 2 - 1] : !raw
      %15 = affine.load %raw[%r * 2 - 1, %c * 2 + 1] : !raw
      %16 = arith.extui %14 : i16 to i32
      %17 = arith.extui %15 : i16 to i32
      %18 = arith.addi %16, %17 : i32
      %19 = affine.load %raw[%r * 2 + 1, %c * 2 - 1] : !raw
      %20 = arith.extui %19 : i16 to i32
      %21 = arith.addi %18, %20 : i32
      %22 = affine.load %raw[%r * 2 + 1, %c * 2 + 1] : !raw
      %23 = arith.extui %22 : i16 to i32
      %24 = arith.addi %21, %23 : i32
      %25 = arith.shrsi %24, %c2_i32 : i32
      %26 = arith.trunci %25 : i32 to i16
      affine.store %26, %rgb[%r * 2, %c * 2, 2] : !rgb
      %27 = affine.load %raw[%r * 2, %c * 2] : !raw
      %28 = affine.load %raw[%r * 2, %c * 2 + 2] : !raw
      %29 = arith.extui %27 : i16 to i32
      %30 = arith.extui %28 : i16 to i32
      %31 = arith.addi %29, %30 : i32
      %32 = arith.shrsi %31, %c1_i32 : i32
      %33 = arith.trunci %32 : i32 to i16
      affine.store %33, %rgb[%r * 2, %c * 2 + 1, 0] : !rgb
      %34 = affine.load %raw[%r * 2, %c * 2 + 1] : !raw
      affine.store %34, %rgb[%r * 2, %c * 2 + 1, 1] : !rgb
      %35 = affine.load %raw[%r * 2 - 1, %c * 2 + 1] : !raw
      %36 = affine.load %raw[%r * 2 + 1, %c * 2 + 1] : !raw
      %37 = arith.extui %35 : i16 to i32
      %38 = arith.extui %36 : i16 to i32
      %39 = arith.addi %37, %38 : i32
      %40 = arith.shrsi %39, %c1_i32 : i32
      %41 = arith.trunci %40 : i32 to i16
      affine.store %41, %rgb[%r * 2, %c * 2 + 1, 2] : !rgb
      %42 = affine.load %raw[%r * 2, %c * 2] : !raw
      %43 = affine.load %raw[%r * 2 + 2, %c * 2] : !raw
      %44 = arith.extui %42 : i16 to i32
      %45 = arith.extui %43 : i16 to i32
      %46 = arith.addi %44, %45 : i32
      %47 = arith.shrsi %46, %c1_i32 : i32
      %48 = arith.trunci %47 : i32 to i16
      affine.store %48, %rgb[%r * 2 + 1, %c * 2, 0] : !rgb
      %49 = affine.load %raw[%r * 2 + 1, %c * 2] : !raw
      affine.store %49, %rgb[%r * 2 + 1, %c * 2, 1] : !rgb
      %50 = affine.load %raw[%r * 2 + 1, %c * 2 - 1] : !raw
      %51 = affine.load %raw[%r * 2 + 1, %c * 2 + 1] : !raw
      %52 = arith.extui %50 : i16 to i32
      %53 = arith.extui %51 : i16 to i32
      %54 = arith.addi %52, %53 : i32
      %55 = arith.shrsi %54, %c1_i32 : i32
      %56 = arith.trunci %55 : i32 to i16
      affine.store %56, %rgb[%r * 2 + 1, %c * 2, 2] : !rgb
      %57 = affine.load %raw[%r * 2, %c * 2] : !raw
      %58 = affine.load %raw[%r * 2, %c * 2 + 2] : !raw
      %59 = arith.extui %57 : i16 to i32
      %60 = arith.extui %58 : i16 to i32
      %61 = arith.addi %59, %60 : i32
      %62 = affine.load %raw[%r * 2 + 2, %c * 2] : !raw
      %63 = arith.extui %62 : i16 to i32
      %64 = arith.addi %61, %63 : i32
      %65 = affine.load %raw[%r * 2 + 2, %c * 2 + 2] : !raw
      %66 = arith.extui %65 : i16 to i32
      %67 = arith.addi %64, %66 : i32
      %68 = arith.shrsi %67, %c2_i32 : i32
      %69 = arith.trunci %68 : i32 to i16
      affine.store %69, %rgb[%r * 2 + 1, %c * 2 + 1, 0] : !rgb
      %70 = affine.load %raw[%r * 2, %c * 2 + 1] : !raw
      %71 = affine.load %raw[%r * 2 + 2, %c * 2 + 1] : !raw
      %72 = arith.extui %70 : i16 to i32
      %73 = arith.extui %71 : i16 to i32
      %74 = arith.addi %72, %73 : i32
      %75 = affine.load %raw[%r * 2 + 1, %c * 2] : !raw
      %76 = arith.extui %75 : i16 to i32
      %77 = arith.addi %74, %76 : i32
      %78 = affine.load %raw[%r * 2 + 1, %c * 2 + 2] : !raw
      %79 = arith.extui %78 : i16 to i32
      %80 = arith.addi %77, %79 : i32
      %81 = arith.shrsi %80, %c2_i32 : i32
      %82 = arith.trunci %81 : i32 to i16
      affine.store %82, %rgb[%r * 2 + 1, %c * 2 + 1, 1] : !rgb
      %83 = affine.load %raw[%r * 2 + 1, %c * 2 + 1] : !raw
      affine.store %83, %rgb[%r * 2 + 1, %c * 2 + 1, 2] : !rgb
    }
  }
  return
}
