// CreditMetrics: a bond portfolio's value in each scenario, as asset returns move issuers' ratings.
//
// large: scenarios=5003 issuers=601
// small: scenarios=53 issuers=79
// inputs: market=uniform(-3,3) shock=uniform(-3,3) loading=uniform(0.2,0.7) rating=integers(0,7) gap=uniform(0.4,1.2) worth=uniform(40,110)
!market = memref<?xf32> // scenarios
!shock = memref<?x?xf32> // scenarios, issuers
!loading = memref<?xf32> // issuers
!rating = memref<?xi8> // issuers
!gap = memref<7x7xf32> // 7, 7
!threshold = memref<7x7xf32> // 7, 7
!worth = memref<?x8xf32> // issuers, 8
!value = memref<?xf64> // scenarios

func.func @credit_migration(%scenarios: index, %issuers: index, %market: !market, %shock: !shock,
    %loading: !loading, %rating: !rating, %gap: !gap, %threshold: !threshold, %worth: !worth,
    %value: !value) {
  %cm3 = arith.constant -3.0 : f32
  %c0 = arith.constant 0.0 : f64
  %c1 = arith.constant 1.0 : f32
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %r = 0 to 7 {
    %level = affine.for %k = 0 to 7 iter_args(%level_in = %cm3) -> (f32) {
      %0 = affine.load %gap[%r, %k] : !gap
      %level_2 = arith.addf %level_in, %0 : f32
      affine.store %level_2, %threshold[%r, %k] : !threshold
      affine.yield %level_2 : f32
    }
  }
  affine.for %s = 0 to %scenarios {
    %total = affine.for %i = 0 to %issuers iter_args(%total_in = %c0) -> (f64) {
      %beta = affine.load %loading[%i] : !loading
      %1 = affine.load %market[%s] : !market
      %2 = arith.mulf %beta, %1 : f32
      %3 = arith.mulf %beta, %beta : f32
      %4 = arith.subf %c1, %3 : f32
      %5 = math.sqrt %4 : f32
      %6 = affine.load %shock[%s, %i] : !shock
      %7 = arith.mulf %5, %6 : f32
      %assets = arith.addf %2, %7 : f32
      %grade = affine.for %k = 0 to 7 iter_args(%grade_in = %c0_i32) -> (i32) {
        %8 = affine.load %rating[%i] : !rating
        %9 = arith.extui %8 : i8 to i32
        %10 = arith.index_cast %9 : i32 to index
        %11 = memref.load %threshold[%10, %k] : !threshold
        %12 = arith.cmpf ogt, %assets, %11 : f32
        %grade_2 = scf.if %12 -> (i32) {
          %grade_3 = arith.addi %grade_in, %c1_i32 : i32
          scf.yield %grade_3 : i32
        } else {
          scf.yield %grade_in : i32
        }
        affine.yield %grade_2 : i32
      }
      %13 = arith.index_cast %grade : i32 to index
      %14 = memref.load %worth[%i, %13] : !worth
      %15 = arith.extf %14 : f32 to f64
      %total_2 = arith.addf %total_in, %15 : f64
      affine.yield %total_2 : f64
    }
    affine.store %total, %value[%s] : !value
  }
  return
}
