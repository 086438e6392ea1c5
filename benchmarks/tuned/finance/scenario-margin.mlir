// Clearing margin: each account's worst loss over sixteen scenarios, from its 16-bit positions.
//
// large: accounts=4507 contracts=751
// small: accounts=61 contracts=117
// inputs: position=integers(-200,200) loss=integers(-3000,3000)
!position = memref<?x?xi16> // accounts, contracts
!loss = memref<?x16xi16> // contracts, 16
!margin = memref<?xi32> // accounts
!worst = memref<?xi8> // accounts

func.func @scenario_margin(%accounts: index, %contracts: index, %position: !position, %loss: !loss,
    %margin: !margin, %worst: !worst) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %a = 0 to %accounts {
    %deepest, %which = affine.for %s = 0 to 16 iter_args(%deepest_in = %c0_i32, %which_in = %c0_i32) -> (i32, i32) {
      %total = affine.for %c = 0 to %contracts iter_args(%total_in = %c0_i32) -> (i32) {
        %0 = affine.load %position[%a, %c] : !position
        %1 = affine.load %loss[%c, %s] : !loss
        %2 = arith.extsi %0 : i16 to i32
        %3 = arith.extsi %1 : i16 to i32
        %4 = arith.muli %2, %3 : i32
        %total_2 = arith.addi %total_in, %4 : i32
        affine.yield %total_2 : i32
      }
      %5 = arith.cmpi sgt, %total, %deepest_in : i32
      %deepest_2, %which_2 = scf.if %5 -> (i32, i32) {
        %which_3 = arith.index_cast %s : index to i32
        scf.yield %total, %which_3 : i32, i32
      } else {
        scf.yield %deepest_in, %which_in : i32, i32
      }
      affine.yield %deepest_2, %which_2 : i32, i32
    }
    affine.store %deepest, %margin[%a] : !margin
    %6 = arith.trunci %which : i32 to i8
    affine.store %6, %worst[%a] : !worst
  }
  return
}
