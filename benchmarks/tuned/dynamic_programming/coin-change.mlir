// The fewest coins that make each amount, in each of several currencies, with any coin reused.
//
// large: currencies=61 coins=27 amounts=100003
// small: currencies=5 coins=9 amounts=2501
// inputs: coin=integers(1,amounts//8)
!coin = memref<?x?xi32> // currencies, coins
!fewest = memref<?x?xi16> // currencies, amounts

func.func @coin_change(%currencies: index, %coins: index, %amounts: index, %coin: !coin,
    %fewest: !fewest) {
  %c0_i16 = arith.constant 0 : i16
  %c30000_i16 = arith.constant 30000 : i16
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  affine.for %c = 0 to %currencies {
    affine.store %c0_i16, %fewest[%c, 0] : !fewest
    affine.for %a = 1 to %amounts {
      affine.store %c30000_i16, %fewest[%c, %a] : !fewest
    }
    affine.for %k = 0 to %coins {
      %worth = affine.load %coin[%c, %k] : !coin
      %worth_2 = arith.index_cast %worth : i32 to index
      scf.for %a = %worth_2 to %amounts step %c1 {
        %0 = memref.load %fewest[%c, %a] : !fewest
        %1 = arith.subi %a, %worth_2 : index
        %2 = memref.load %fewest[%c, %1] : !fewest
        %3 = arith.extsi %2 : i16 to i32
        %4 = arith.addi %3, %c1_i32 : i32
        %5 = arith.extsi %0 : i16 to i32
        %6 = arith.minsi %5, %4 : i32
        %7 = arith.trunci %6 : i32 to i16
        memref.store %7, %fewest[%c, %a] : !fewest
      }
    }
  }
  return
}
