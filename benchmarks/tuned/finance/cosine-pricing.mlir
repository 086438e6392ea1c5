// European puts by the Fourier-cosine method, from the characteristic function at each expiry.
//
// large: expiries=23 strikes=201 terms=160
// small: expiries=5 strikes=19 terms=48
// inputs: low=-2.0 high=2.0 moneyness=uniform(-0.4,0.4) characteristic=uniform(-1,1) payoff=uniform(-0.1,0.1) discount=uniform(0.9,1)
!moneyness = memref<?xf64> // strikes
!characteristic = memref<?x?x2xf64> // expiries, terms, 2
!payoff = memref<?xf64> // terms
!discount = memref<?xf64> // expiries
!put = memref<?x?xf64> // expiries, strikes

func.func @cosine_pricing(%expiries: index, %strikes: index, %terms: index, %low: f64, %high: f64,
    %moneyness: !moneyness, %characteristic: !characteristic, %payoff: !payoff,
    %discount: !discount, %put: !put) {
  %c0 = arith.constant 0.0 : f64
  %c3_141592653589793 = arith.constant 3.141592653589793 : f64
  %c0_index = arith.constant 0 : index
  %c0_5 = arith.constant 0.5 : f64
  %c1 = arith.constant 1.0 : f64
  affine.for %e = 0 to %expiries {
    affine.for %s = 0 to %strikes {
      %sum = affine.for %k = 0 to %terms iter_args(%sum_in = %c0) -> (f64) {
        %0 = arith.index_cast %k : index to i32
        %1 = arith.sitofp %0 : i32 to f64
        %2 = arith.mulf %1, %c3_141592653589793 : f64
        %3 = arith.subf %high, %low : f64
        %4 = arith.divf %2, %3 : f64
        %5 = affine.load %moneyness[%s] : !moneyness
        %6 = arith.subf %5, %low : f64
        %angle = arith.mulf %4, %6 : f64
        %7 = affine.load %characteristic[%e, %k, 0] : !characteristic
        %8 = math.cos %angle : f64
        %9 = arith.mulf %7, %8 : f64
        %10 = affine.load %characteristic[%e, %k, 1] : !characteristic
        %11 = math.sin %angle : f64
        %12 = arith.mulf %10, %11 : f64
        %term = arith.subf %9, %12 : f64
        %13 = arith.cmpi eq, %k, %c0_index : index
        %14 = arith.select %13, %c0_5, %c1 : f64
        %15 = arith.mulf %14, %term : f64
        %16 = affine.load %payoff[%k] : !payoff
        %17 = arith.mulf %15, %16 : f64
        %sum_2 = arith.addf %sum_in, %17 : f64
        affine.yield %sum_2 : f64
      }
      %18 = affine.load %discount[%e] : !discount
      %19 = affine.load %moneyness[%s] : !moneyness
      %20 = arith.negf %19 : f64
      %21 = math.exp %20 : f64
      %22 = arith.mulf %18, %21 : f64
      %23 = arith.mulf %22, %sum : f64
      affine.store %23, %put[%e, %s] : !put
    }
  }
  return
}
