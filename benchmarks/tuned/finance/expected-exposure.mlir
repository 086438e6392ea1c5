// The expected exposure to each counterparty at each date: its trades netted, less collateral.
//
// large: dates=41 paths=1001 trades=603 parties=37
// small: dates=5 paths=29 trades=43 parties=7
// inputs: party=integers(0,parties) worth=uniform(-1,1) collateral=uniform(0,0.5)
!party = memref<?xi32> // trades
!worth = memref<?x?x?xf32> // dates, paths, trades
!collateral = memref<?xf32> // parties
!net = memref<?xf64> // parties
!exposure = memref<?x?xf64> // parties, dates

func.func @expected_exposure(%dates: index, %paths: index, %trades: index, %parties: index,
    %party: !party, %worth: !worth, %collateral: !collateral, %net: !net, %exposure: !exposure) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %d = 0 to %dates {
    affine.for %c = 0 to %parties {
      affine.store %c0_f64, %exposure[%c, %d] : !exposure
    }
    affine.for %p = 0 to %paths {
      affine.for %c = 0 to %parties {
        affine.store %c0_f64, %net[%c] : !net
      }
      affine.for %t = 0 to %trades {
        %0 = affine.load %worth[%d, %p, %t] : !worth
        %1 = affine.load %party[%t] : !party
        %2 = arith.index_cast %1 : i32 to index
        %3 = memref.load %net[%2] : !net
        %4 = arith.extf %0 : f32 to f64
        %5 = arith.addf %3, %4 : f64
        memref.store %5, %net[%2] : !net
      }
      affine.for %c = 0 to %parties {
        %6 = affine.load %net[%c] : !net
        %7 = affine.load %collateral[%c] : !collateral
        %8 = arith.extf %7 : f32 to f64
        %9 = arith.subf %6, %8 : f64
        %10 = arith.cmpf ogt, %9, %c0_f64 : f64
        %11 = arith.select %10, %9, %c0_f64 : f64
        %12 = arith.index_cast %paths : index to i64
        %13 = arith.sitofp %12 : i64 to f64
        %14 = arith.divf %11, %13 : f64
        %15 = affine.load %exposure[%c, %d] : !exposure
        %16 = arith.addf %15, %14 : f64
        affine.store %16, %exposure[%c, %d] : !exposure
      }
    }
  }
  return
}
