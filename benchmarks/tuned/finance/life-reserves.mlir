// The reserve of each endowment policy in each year, backwards from maturity through a life table.
//
// large: policies=100003 years=41
// small: policies=71 years=41
// inputs: age=integers(20,60) smoker=integers(0,2) assured=uniform(10000,500000) premium=uniform(200,6000) mortality=uniform(0.001,0.05) discount=uniform(0.95,0.99)
!age = memref<?xi8> // policies
!smoker = memref<?xi8> // policies
!assured = memref<?xf64> // policies
!premium = memref<?xf64> // policies
!mortality = memref<?x2xf64> // years + 60, 2
!discount = memref<?xf64> // years
!reserve = memref<?x?xf64> // policies, years + 1

func.func @life_reserves(%policies: index, %years: index, %age: !age, %smoker: !smoker,
    %assured: !assured, %premium: !premium, %mortality: !mortality, %discount: !discount,
    %reserve: !reserve) {
  %c1 = arith.constant 1.0 : f64
  affine.for %p = 0 to %policies {
    %0 = affine.load %assured[%p] : !assured
    affine.store %0, %reserve[%p, symbol(%years)] : !reserve
    affine.for %t_up = 0 to %years {
      %t = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%t_up)[%years]
      %1 = affine.load %age[%p] : !age
      %2 = arith.extui %1 : i8 to i32
      %3 = arith.index_cast %2 : i32 to index
      %4 = arith.addi %3, %t : index
      %5 = affine.load %smoker[%p] : !smoker
      %6 = arith.extui %5 : i8 to i32
      %7 = arith.index_cast %6 : i32 to index
      %q = memref.load %mortality[%4, %7] : !mortality
      %8 = affine.load %discount[%t] : !discount
      %9 = affine.load %assured[%p] : !assured
      %10 = arith.mulf %q, %9 : f64
      %11 = arith.subf %c1, %q : f64
      %12 = affine.load %reserve[%p, %t + 1] : !reserve
      %13 = arith.mulf %11, %12 : f64
      %14 = arith.addf %10, %13 : f64
      %15 = arith.mulf %8, %14 : f64
      %16 = affine.load %premium[%p] : !premium
      %17 = arith.subf %15, %16 : f64
      affine.store %17, %reserve[%p, %t] : !reserve
    }
  }
  return
}
