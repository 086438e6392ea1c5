// The ways to throw each total with more and more dice, modulo a prime.
//
// large: dice=401 totals=6007 faces=12
// small: dice=25 totals=251 faces=12
!ways = memref<?x?xi32> // dice + 1, totals

func.func @dice_totals(%dice: index, %totals: index, %faces: index, %ways: !ways) {
  %c0 = arith.constant 0 : index
  %c0_i32 = arith.constant 0 : i32
  %c1000000007_i32 = arith.constant 1000000007 : i32
  affine.for %s = 0 to %totals {
    %0 = arith.cmpi eq, %s, %c0 : index
    %1 = arith.extui %0 : i1 to i32
    affine.store %1, %ways[0, %s] : !ways
  }
  affine.for %d = 1 to affine_map<()[s0] -> (s0 + 1)>()[%dice] {
    affine.for %s = 0 to %totals {
      %sum = affine.for %face = 1 to min affine_map<(d0)[s0] -> (s0 + 1, d0 + 1)>(%s)[%faces] iter_args(%sum_in = %c0_i32) -> (i32) {
        %2 = affine.load %ways[%d - 1, %s - %face] : !ways
        %3 = arith.addi %sum_in, %2 : i32
        %sum_2 = arith.remsi %3, %c1000000007_i32 : i32
        affine.yield %sum_2 : i32
      }
      affine.store %sum, %ways[%d, %s] : !ways
    }
  }
  return
}
