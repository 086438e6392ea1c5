// A bilateral filter of an 8-bit image over 5x5 pixels, with its weights in two tables.
//
// large: height=1079 width=1441
// small: height=97 width=131
// inputs: in=integers(0,256) spatial=uniform(0.1,1) similar=decaying
!in = memref<?x?xi8> // height + 4, width + 4
!spatial = memref<5x5xf32> // 5, 5
!similar = memref<256xf32> // 256
!out = memref<?x?xi8> // height, width

func.func @bilateral(%height: index, %width: index, %in: !in, %spatial: !spatial,
    %similar: !similar, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %centre = affine.load %in[%y + 2, %x + 2] : !in
      %centre_2 = arith.extui %centre : i8 to i32
      %sum, %total = affine.for %i = 0 to 5 iter_args(%sum_in = %c0_f32, %total_in = %c0_f32) -> (f32, f32) {
        %sum_2, %total_2 = affine.for %j = 0 to 5 iter_args(%sum_in_2 = %sum_in, %total_in_2 = %total_in) -> (f32, f32) {
          %pixel = affine.load %in[%y + %i, %x + %j] : !in
          %pixel_2 = arith.extui %pixel : i8 to i32
          %0 = affine.load %spatial[%i, %j] : !spatial
          %1 = arith.subi %pixel_2, %centre_2 : i32
          %2 = math.absi %1 : i32
          %3 = arith.index_cast %2 : i32 to index
          %4 = memref.load %similar[%3] : !similar
          %weight = arith.mulf %0, %4 : f32
          %5 = arith.sitofp %pixel_2 : i32 to f32
          %6 = arith.mulf %weight, %5 : f32
          %sum_3 = arith.addf %sum_in_2, %6 : f32
          %total_3 = arith.addf %total_in_2, %weight : f32
          affine.yield %sum_3, %total_3 : f32, f32
        }
        affine.yield %sum_2, %total_2 : f32, f32
      }
      %7 = arith.divf %sum, %total : f32
      %8 = arith.addf %7, %c0_5_f32 : f32
      %9 = arith.fptosi %8 : f32 to i32
      %10 = arith.trunci %9 : i32 to i8
      affine.store %10, %out[%y, %x] : !out
    }
  }
  return
}
