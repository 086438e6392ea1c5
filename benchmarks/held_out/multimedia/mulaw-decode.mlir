// Expands G.711 mu-law bytes to 16-bit samples.
//
// large: n=2400000
// small: n=8000
// inputs: in=integers(0,256)
!in = memref<?xi8> // n
!out = memref<?xi16> // n

func.func @mulaw_decode(%n: index, %in: !in, %out: !out) {
  %c255_i32 = arith.constant 255 : i32
  %c4_i32 = arith.constant 4 : i32
  %c7_i32 = arith.constant 7 : i32
  %c15_i32 = arith.constant 15 : i32
  %c3_i32 = arith.constant 3 : i32
  %c132_i32 = arith.constant 132 : i32
  %c128_i32 = arith.constant 128 : i32
  %c0_i32 = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    %in_i = affine.load %in[%i] : !in
    %in_i_i32 = arith.extui %in_i : i8 to i32
    %code = arith.xori %in_i_i32, %c255_i32 : i32
    %shifted = arith.shrsi %code, %c4_i32 : i32
    %exponent = arith.andi %shifted, %c7_i32 : i32
    %masked = arith.andi %code, %c15_i32 : i32
    %shifted_2 = arith.shli %masked, %c3_i32 : i32
    %sum = arith.addi %shifted_2, %c132_i32 overflow<nsw> : i32
    %shifted_3 = arith.shli %sum, %exponent : i32
    %magnitude = arith.subi %shifted_3, %c132_i32 overflow<nsw> : i32
    %masked_2 = arith.andi %code, %c128_i32 : i32
    %is_nonzero = arith.cmpi ne, %masked_2, %c0_i32 : i32
    %difference = arith.subi %c0_i32, %magnitude overflow<nsw> : i32
    %selected = arith.select %is_nonzero, %difference, %magnitude : i32
    %out_new = arith.trunci %selected : i32 to i16
    affine.store %out_new, %out[%i] : !out
  }
  return
}
