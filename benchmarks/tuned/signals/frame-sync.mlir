// Schmidl-Cox timing of OFDM frames: how well 32 samples of interleaved 16-bit I/Q match the next.
//
// large: samples=1000003
// small: samples=3001
// inputs: in=integers(-2048,2048)
!in = memref<?x2xi16> // samples + 63, 2
!metric = memref<?xf32> // samples

func.func @frame_sync(%samples: index, %in: !in, %metric: !metric) {
  %c0_i32 = arith.constant 0 : i32
  %c1 = arith.constant 1.0 : f32
  affine.for %n = 0 to %samples {
    %re, %im, %energy = affine.for %k = 0 to 32 iter_args(%re_in = %c0_i32, %im_in = %c0_i32, %energy_in = %c0_i32) -> (i32, i32, i32) {
      %ar = affine.load %in[%n + %k, 0] : !in
      %ar_2 = arith.extsi %ar : i16 to i32
      %ai = affine.load %in[%n + %k, 1] : !in
      %ai_2 = arith.extsi %ai : i16 to i32
      %br = affine.load %in[%n + %k + 32, 0] : !in
      %br_2 = arith.extsi %br : i16 to i32
      %bi = affine.load %in[%n + %k + 32, 1] : !in
      %bi_2 = arith.extsi %bi : i16 to i32
      %0 = arith.muli %ar_2, %br_2 : i32
      %1 = arith.muli %ai_2, %bi_2 : i32
      %2 = arith.addi %0, %1 : i32
      %re_2 = arith.addi %re_in, %2 : i32
      %3 = arith.muli %ar_2, %bi_2 : i32
      %4 = arith.muli %ai_2, %br_2 : i32
      %5 = arith.subi %3, %4 : i32
      %im_2 = arith.addi %im_in, %5 : i32
      %6 = arith.muli %br_2, %br_2 : i32
      %7 = arith.muli %bi_2, %bi_2 : i32
      %8 = arith.addi %6, %7 : i32
      %energy_2 = arith.addi %energy_in, %8 : i32
      affine.yield %re_2, %im_2, %energy_2 : i32, i32, i32
    }
    %x = arith.sitofp %re : i32 to f32
    %y = arith.sitofp %im : i32 to f32
    %power = arith.sitofp %energy : i32 to f32
    %9 = arith.mulf %x, %x : f32
    %10 = arith.mulf %y, %y : f32
    %11 = arith.addf %9, %10 : f32
    %12 = arith.mulf %power, %power : f32
    %13 = arith.addf %12, %c1 : f32
    %14 = arith.divf %11, %13 : f32
    affine.store %14, %metric[%n] : !metric
  }
  return
}
