// The subsequence kernel of two texts: their common subsequences of each length, with gaps damped.
//
// large: n=1009 m=1201 lengths=5
// small: n=23 m=29 lengths=3
// inputs: decay=0.9 first=integers(0,20) second=integers(0,20)
!first = memref<?xi8> // n
!second = memref<?xi8> // m
!prefix = memref<?x?x?xf64> // lengths + 1, n + 1, m + 1
!similarity = memref<?xf64> // lengths

func.func @string_kernel(%n: index, %m: index, %lengths: index, %decay: f64, %first: !first,
    %second: !second, %prefix: !prefix, %similarity: !similarity) {
  %c1 = arith.constant 1.0 : f64
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to affine_map<()[s0] -> (s0 + 1)>()[%n] {
    affine.for %j = 0 to affine_map<()[s0] -> (s0 + 1)>()[%m] {
      affine.store %c1, %prefix[0, %i, %j] : !prefix
    }
  }
  affine.for %l = 1 to affine_map<()[s0] -> (s0 + 1)>()[%lengths] {
    affine.for %j = 0 to affine_map<()[s0] -> (s0 + 1)>()[%m] {
      affine.store %c0, %prefix[%l, 0, %j] : !prefix
    }
    %total = affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%n] iter_args(%total_in = %c0) -> (f64) {
      affine.store %c0, %prefix[%l, %i, 0] : !prefix
      %total_2, %row = affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%m] iter_args(%total_in_2 = %total_in, %row_in = %c0) -> (f64, f64) {
        %row_2 = arith.mulf %row_in, %decay : f64
        %0 = affine.load %first[%i - 1] : !first
        %1 = affine.load %second[%j - 1] : !second
        %2 = arith.extui %0 : i8 to i32
        %3 = arith.extui %1 : i8 to i32
        %4 = arith.cmpi eq, %2, %3 : i32
        %total_3, %row_3 = scf.if %4 -> (f64, f64) {
          %5 = arith.mulf %decay, %decay : f64
          %6 = affine.load %prefix[%l - 1, %i - 1, %j - 1] : !prefix
          %extended = arith.mulf %5, %6 : f64
          %row_4 = arith.addf %row_2, %extended : f64
          %total_4 = arith.addf %total_in_2, %extended : f64
          scf.yield %total_4, %row_4 : f64, f64
        } else {
          scf.yield %total_in_2, %row_2 : f64, f64
        }
        %7 = affine.load %prefix[%l, %i - 1, %j] : !prefix
        %8 = arith.mulf %decay, %7 : f64
        %9 = arith.addf %8, %row_3 : f64
        affine.store %9, %prefix[%l, %i, %j] : !prefix
        affine.yield %total_3, %row_3 : f64, f64
      }
      affine.yield %total_2 : f64
    }
    affine.store %total, %similarity[%l - 1] : !similarity
  }
  return
}
