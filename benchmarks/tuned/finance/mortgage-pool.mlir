// The monthly interest and principal of a pool of mortgages, with prepayment as market rates fall.
//
// large: loans=20011 months=359
// small: loans=101 months=119
// inputs: balance=uniform(5e4,5e5) coupon=uniform(0.002,0.006) payment=uniform(3100,4000) market=uniform(0.002,0.006)
!balance = memref<?xf32> // loans
!coupon = memref<?xf32> // loans
!payment = memref<?xf32> // loans
!market = memref<?xf32> // months
!interest = memref<?xf64> // months
!principal = memref<?xf64> // months

func.func @mortgage_pool(%loans: index, %months: index, %balance: !balance, %coupon: !coupon,
    %payment: !payment, %market: !market, %interest: !interest, %principal: !principal) {
  %c0_f64 = arith.constant 0.0 : f64
  %c0_f32 = arith.constant 0.0 : f32
  %c8_f32 = arith.constant 8.0 : f32
  %c0_002_f32 = arith.constant 0.002 : f32
  %c0_03_f32 = arith.constant 0.03 : f32
  affine.for %m = 0 to %months {
    affine.store %c0_f64, %interest[%m] : !interest
    affine.store %c0_f64, %principal[%m] : !principal
  }
  affine.for %l = 0 to %loans {
    %owed = affine.load %balance[%l] : !balance
    %owed_2 = affine.for %m = 0 to %months iter_args(%owed_in = %owed) -> (f32) {
      %0 = affine.load %coupon[%l] : !coupon
      %due = arith.mulf %owed_in, %0 : f32
      %1 = affine.load %payment[%l] : !payment
      %2 = arith.subf %1, %due : f32
      %3 = arith.cmpf olt, %2, %owed_in : f32
      %scheduled = arith.select %3, %2, %owed_in : f32
      %4 = affine.load %coupon[%l] : !coupon
      %5 = affine.load %market[%m] : !market
      %6 = arith.subf %4, %5 : f32
      %7 = arith.cmpf ogt, %6, %c0_f32 : f32
      %8 = arith.select %7, %6, %c0_f32 : f32
      %9 = arith.mulf %c8_f32, %8 : f32
      %10 = arith.addf %c0_002_f32, %9 : f32
      %11 = arith.cmpf olt, %10, %c0_03_f32 : f32
      %speed = arith.select %11, %10, %c0_03_f32 : f32
      %12 = arith.subf %owed_in, %scheduled : f32
      %13 = arith.mulf %speed, %12 : f32
      %repaid = arith.addf %scheduled, %13 : f32
      %14 = affine.load %interest[%m] : !interest
      %15 = arith.extf %due : f32 to f64
      %16 = arith.addf %14, %15 : f64
      affine.store %16, %interest[%m] : !interest
      %17 = affine.load %principal[%m] : !principal
      %18 = arith.extf %repaid : f32 to f64
      %19 = arith.addf %17, %18 : f64
      affine.store %19, %principal[%m] : !principal
      %owed_3 = arith.subf %owed_in, %repaid : f32
      affine.yield %owed_3 : f32
    }
  }
  return
}
