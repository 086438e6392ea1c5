// Seam carving: the least energy of a path from the top to each pixel, and its last step.
//
// large: height=2161 width=3841
// small: height=53 width=83
// inputs: energy=integers(0,1000)
!energy = memref<?x?xi16> // height, width
!cost = memref<?x?xi32> // height, width
!turn = memref<?x?xi8> // height, width

func.func @seam_carving(%height: index, %width: index, %energy: !energy, %cost: !cost,
    %turn: !turn) {
  %c0_i32 = arith.constant 0 : i32
  %cm1_i32 = arith.constant -1 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %x = 0 to %width {
    %0 = affine.load %energy[0, %x] : !energy
    %1 = arith.extsi %0 : i16 to i32
    affine.store %1, %cost[0, %x] : !cost
  }
  affine.for %y = 1 to %height {
    affine.for %x = 0 to %width {
      %least = affine.load %cost[%y - 1, %x] : !cost
      %least_2, %way = affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%x) -> (i32, i32) {
        %2 = affine.load %cost[%y - 1, %x - 1] : !cost
        %3 = arith.cmpi slt, %2, %least : i32
        %least_3, %way_2 = scf.if %3 -> (i32, i32) {
          %least_4 = affine.load %cost[%y - 1, %x - 1] : !cost
          scf.yield %least_4, %cm1_i32 : i32, i32
        } else {
          scf.yield %least, %c0_i32 : i32, i32
        }
        affine.yield %least_3, %way_2 : i32, i32
      } else {
        affine.yield %least, %c0_i32 : i32, i32
      }
      %least_5, %way_3 = affine.if affine_set<(d0)[s0] : (s0 - d0 - 2 >= 0)>(%x)[%width] -> (i32, i32) {
        %4 = affine.load %cost[%y - 1, %x + 1] : !cost
        %5 = arith.cmpi slt, %4, %least_2 : i32
        %least_6, %way_4 = scf.if %5 -> (i32, i32) {
          %least_7 = affine.load %cost[%y - 1, %x + 1] : !cost
          scf.yield %least_7, %c1_i32 : i32, i32
        } else {
          scf.yield %least_2, %way : i32, i32
        }
        affine.yield %least_6, %way_4 : i32, i32
      } else {
        affine.yield %least_2, %way : i32, i32
      }
      %6 = affine.load %energy[%y, %x] : !energy
      %7 = arith.extsi %6 : i16 to i32
      %8 = arith.addi %least_5, %7 : i32
      affine.store %8, %cost[%y, %x] : !cost
      %9 = arith.trunci %way_3 : i32 to i8
      affine.store %9, %turn[%y, %x] : !turn
    }
  }
  return
}
