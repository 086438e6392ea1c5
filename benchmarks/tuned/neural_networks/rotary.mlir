// RMS normalisation of each attention head, then the rotary position embedding of adjacent pairs.
//
// large: tokens=8191 heads=28 pairs=40
// small: tokens=17 heads=5 pairs=20
// inputs: q=uniform(-2,2) turn=uniform(-1,1)
!gain = memref<?xf32> // 2 * pairs
!turn = memref<?x?x2xf32> // tokens, pairs, 2
!q = memref<?x?x?xf32> // tokens, heads, 2 * pairs

func.func @rotary(%tokens: index, %heads: index, %pairs: index, %gain: !gain, %turn: !turn,
    %q: !q) {
  %c0_f32 = arith.constant 0.0 : f32
  %c2 = arith.constant 2 : index
  %c1em06_f32 = arith.constant 1.0e-06 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %t = 0 to %tokens {
    affine.for %h = 0 to %heads {
      %squares = affine.for %i = 0 to affine_map<()[s0] -> (s0 * 2)>()[%pairs] iter_args(%squares_in = %c0_f32) -> (f32) {
        %0 = affine.load %q[%t, %h, %i] : !q
        %1 = affine.load %q[%t, %h, %i] : !q
        %2 = arith.mulf %0, %1 : f32
        %squares_2 = arith.addf %squares_in, %2 : f32
        affine.yield %squares_2 : f32
      }
      %3 = arith.muli %c2, %pairs : index
      %4 = arith.index_cast %3 : index to i64
      %5 = arith.sitofp %4 : i64 to f32
      %6 = arith.divf %squares, %5 : f32
      %7 = arith.addf %6, %c1em06_f32 : f32
      %8 = math.sqrt %7 : f32
      %scale = arith.divf %c1_f32, %8 : f32
      affine.for %i = 0 to %pairs {
        %9 = affine.load %q[%t, %h, %i * 2] : !q
        %10 = arith.mulf %9, %scale : f32
        %11 = affine.load %gain[%i * 2] : !gain
        %a = arith.mulf %10, %11 : f32
        %12 = affine.load %q[%t, %h, %i * 2 + 1] : !q
        %13 = arith.mulf %12, %scale : f32
        %14 = affine.load %gain[%i * 2 + 1] : !gain
        %b = arith.mulf %13, %14 : f32
        %15 = affine.load %turn[%t, %i, 0] : !turn
        %16 = arith.mulf %a, %15 : f32
        %17 = affine.load %turn[%t, %i, 1] : !turn
        %18 = arith.mulf %b, %17 : f32
        %19 = arith.subf %16, %18 : f32
        affine.store %19, %q[%t, %h, %i * 2] : !q
        %20 = affine.load %turn[%t, %i, 1] : !turn
        %21 = arith.mulf %a, %20 : f32
        %22 = affine.load %turn[%t, %i, 0] : !turn
        %23 = arith.mulf %b, %22 : f32
        %24 = arith.addf %21, %23 : f32
        affine.store %24, %q[%t, %h, %i * 2 + 1] : !q
      }
    }
  }
  return
}
