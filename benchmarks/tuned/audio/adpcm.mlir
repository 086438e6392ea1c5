// An ADPCM decoder of interleaved channels: 4-bit codes, with a step that adapts by two tables.
//
// large: samples=1600033 channels=6
// small: samples=1601 channels=6
// inputs: code=integers(0,16) steps=integers(7,2000) adjust=integers(-4,5)
!code = memref<?x?xi8> // samples, channels
!steps = memref<89xi16> // 89
!adjust = memref<8xi8> // 8
!out = memref<?x?xi16> // samples, channels

func.func @adpcm(%samples: index, %channels: index, %code: !code, %steps: !steps, %adjust: !adjust,
    %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c7_i32 = arith.constant 7 : i32
  %c2_i32 = arith.constant 2 : i32
  %c1_i32 = arith.constant 1 : i32
  %c3_i32 = arith.constant 3 : i32
  %c8_i32 = arith.constant 8 : i32
  %cm32768_i32 = arith.constant -32768 : i32
  %c32767_i32 = arith.constant 32767 : i32
  %c88_i32 = arith.constant 88 : i32
  affine.for %c = 0 to %channels {
    %predicted, %position = affine.for %n = 0 to %samples iter_args(%predicted_in = %c0_i32, %position_in = %c0_i32) -> (i32, i32) {
      %nibble = affine.load %code[%n, %c] : !code
      %nibble_2 = arith.extui %nibble : i8 to i32
      %magnitude = arith.andi %nibble_2, %c7_i32 : i32
      %0 = arith.muli %c2_i32, %magnitude : i32
      %1 = arith.addi %0, %c1_i32 : i32
      %2 = arith.index_cast %position_in : i32 to index
      %3 = memref.load %steps[%2] : !steps
      %4 = arith.extsi %3 : i16 to i32
      %5 = arith.muli %1, %4 : i32
      %change = arith.shrsi %5, %c3_i32 : i32
      %6 = arith.andi %nibble_2, %c8_i32 : i32
      %7 = arith.cmpi ne, %6, %c0_i32 : i32
      %8 = arith.subi %c0_i32, %change : i32
      %9 = arith.select %7, %8, %change : i32
      %predicted_2 = arith.addi %predicted_in, %9 : i32
      %10 = arith.maxsi %predicted_2, %cm32768_i32 : i32
      %predicted_3 = arith.minsi %10, %c32767_i32 : i32
      %11 = arith.index_cast %magnitude : i32 to index
      %12 = memref.load %adjust[%11] : !adjust
      %13 = arith.extsi %12 : i8 to i32
      %14 = arith.addi %position_in, %13 : i32
      %15 = arith.maxsi %14, %c0_i32 : i32
      %position_2 = arith.minsi %15, %c88_i32 : i32
      %16 = arith.trunci %predicted_3 : i32 to i16
      affine.store %16, %out[%n, %c] : !out
      affine.yield %predicted_3, %position_2 : i32, i32
    }
  }
  return
}
