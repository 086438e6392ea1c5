// Kendall's rank correlation of each share's returns with the market's, in whole basis points.
//
// large: shares=1501 days=503
// small: shares=47 days=251
// inputs: returns=integers(-400,400) market=integers(-200,200)
!returns = memref<?x?xi16> // shares, days
!market = memref<?xi16> // days
!tau = memref<?xf32> // shares

func.func @rank_correlation(%shares: index, %days: index, %returns: !returns, %market: !market,
    %tau: !tau) {
  %c0_i32 = arith.constant 0 : i32
  %c2_f32 = arith.constant 2.0 : f32
  %c1 = arith.constant 1 : index
  affine.for %s = 0 to %shares {
    %balance = affine.for %i = 0 to %days iter_args(%balance_in = %c0_i32) -> (i32) {
      %balance_2 = affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %days iter_args(%balance_in_2 = %balance_in) -> (i32) {
        %0 = affine.load %returns[%s, %i] : !returns
        %1 = affine.load %returns[%s, %j] : !returns
        %2 = arith.extsi %0 : i16 to i32
        %3 = arith.extsi %1 : i16 to i32
        %4 = arith.subi %2, %3 : i32
        %5 = affine.load %market[%i] : !market
        %6 = affine.load %market[%j] : !market
        %7 = arith.extsi %5 : i16 to i32
        %8 = arith.extsi %6 : i16 to i32
        %9 = arith.subi %7, %8 : i32
        %product = arith.muli %4, %9 : i32
        %10 = arith.cmpi sgt, %product, %c0_i32 : i32
        %11 = arith.cmpi slt, %product, %c0_i32 : i32
        %12 = arith.extui %10 : i1 to i32
        %13 = arith.extui %11 : i1 to i32
        %14 = arith.subi %12, %13 : i32
        %balance_3 = arith.addi %balance_in_2, %14 : i32
        affine.yield %balance_3 : i32
      }
      affine.yield %balance_2 : i32
    }
    %15 = arith.sitofp %balance : i32 to f32
    %16 = arith.mulf %c2_f32, %15 : f32
    %17 = arith.subi %days, %c1 : index
    %18 = arith.muli %days, %17 : index
    %19 = arith.index_cast %18 : index to i64
    %20 = arith.sitofp %19 : i64 to f32
    %21 = arith.divf %16, %20 : f32
    affine.store %21, %tau[%s] : !tau
  }
  return
}
