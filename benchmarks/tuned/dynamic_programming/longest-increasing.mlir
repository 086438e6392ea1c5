// The length of the longest increasing subsequence that ends at each item of each 16-bit series.
//
// large: series=9 n=2003
// small: series=9 n=301
// inputs: x=integers(-30000,30000)
!x = memref<?x?xi16> // series, n
!length = memref<?x?xi16> // series, n
!longest = memref<?xi32> // series

func.func @longest_increasing(%series: index, %n: index, %x: !x, %length: !length,
    %longest: !longest) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %s = 0 to %series {
    %overall = affine.for %i = 0 to %n iter_args(%overall_in = %c0_i32) -> (i32) {
      %best = affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) iter_args(%best_in = %c0_i32) -> (i32) {
        %0 = affine.load %x[%s, %j] : !x
        %1 = affine.load %x[%s, %i] : !x
        %2 = arith.extsi %0 : i16 to i32
        %3 = arith.extsi %1 : i16 to i32
        %4 = arith.cmpi slt, %2, %3 : i32
        %best_2 = scf.if %4 -> (i32) {
          %5 = affine.load %length[%s, %j] : !length
          %6 = arith.extsi %5 : i16 to i32
          %best_3 = arith.maxsi %best_in, %6 : i32
          scf.yield %best_3 : i32
        } else {
          scf.yield %best_in : i32
        }
        affine.yield %best_2 : i32
      }
      %7 = arith.addi %best, %c1_i32 : i32
      %8 = arith.trunci %7 : i32 to i16
      affine.store %8, %length[%s, %i] : !length
      %9 = arith.addi %best, %c1_i32 : i32
      %overall_2 = arith.maxsi %overall_in, %9 : i32
      affine.yield %overall_2 : i32
    }
    affine.store %overall, %longest[%s] : !longest
  }
  return
}
