// A language model's projection: 4-bit weights, two to a byte, times int8 inputs, in blocks of 32.
//
// large: tokens=9 rows=2999 blocks=95
// small: tokens=3 rows=101 blocks=11
// inputs: packed=integers(0,256) x=integers(-127,128) scale=uniform(0.001,0.02) xscale=uniform(0.001,0.02)
!packed = memref<?x?x16xi8> // rows, blocks, 16
!scale = memref<?x?xf32> // rows, blocks
!x = memref<?x?x32xi8> // tokens, blocks, 32
!xscale = memref<?x?xf32> // tokens, blocks
!out = memref<?x?xf32> // tokens, rows

func.func @project_4bit(%tokens: index, %rows: index, %blocks: index, %packed: !packed,
    %scale: !scale, %x: !x, %xscale: !xscale, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c0_i32 = arith.constant 0 : i32
  %c15_i32 = arith.constant 15 : i32
  %c8_i32 = arith.constant 8 : i32
  %c4_i32 = arith.constant 4 : i32
  affine.for %t = 0 to %tokens {
    affine.for %r = 0 to %rows {
      %sum = affine.for %b = 0 to %blocks iter_args(%sum_in = %c0_f32) -> (f32) {
        %dot = affine.for %k = 0 to 16 iter_args(%dot_in = %c0_i32) -> (i32) {
          %pair = affine.load %packed[%r, %b, %k] : !packed
          %pair_2 = arith.extui %pair : i8 to i32
          %0 = arith.andi %pair_2, %c15_i32 : i32
          %1 = arith.subi %0, %c8_i32 : i32
          %2 = affine.load %x[%t, %b, %k * 2] : !x
          %3 = arith.extsi %2 : i8 to i32
          %4 = arith.muli %1, %3 : i32
          %5 = arith.shrsi %pair_2, %c4_i32 : i32
          %6 = arith.subi %5, %c8_i32 : i32
          %7 = affine.load %x[%t, %b, %k * 2 + 1] : !x
          %8 = arith.extsi %7 : i8 to i32
          %9 = arith.muli %6, %8 : i32
          %10 = arith.addi %4, %9 : i32
          %dot_2 = arith.addi %dot_in, %10 : i32
          affine.yield %dot_2 : i32
        }
        %11 = affine.load %scale[%r, %b] : !scale
        %12 = arith.sitofp %dot : i32 to f32
        %13 = arith.mulf %12, %11 : f32
        %14 = affine.load %xscale[%t, %b] : !xscale
        %15 = arith.mulf %13, %14 : f32
        %sum_2 = arith.addf %sum_in, %15 : f32
        affine.yield %sum_2 : f32
      }
      affine.store %sum, %out[%t, %r] : !out
    }
  }
  return
}
