// Held-Karp: the shortest path through each subset of ten stops, for each of many delivery rounds.
//
// large: rounds=201
// small: rounds=1
// inputs: distance=integers(1,1000)
!distance = memref<?x11x11xi16> // rounds, 11, 11
!best = memref<1024x10xi16> // 1024, 10
!tour = memref<?xi32> // rounds

func.func @held_karp(%rounds: index, %distance: !distance, %best: !best, %tour: !tour) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c30000_i32 = arith.constant 30000 : i32
  affine.for %r = 0 to %rounds {
    affine.for %set = 1 to 1024 {
      affine.for %last = 0 to 10 {
        %0 = arith.shrsi %set, %last : index
        %1 = arith.andi %0, %c1 : index
        %2 = arith.cmpi ne, %1, %c0 : index
        scf.if %2 {
          %3 = arith.shli %c1, %last : index
          %before = arith.xori %set, %3 : index
          %4 = arith.cmpi eq, %before, %c0 : index
          %least = scf.if %4 -> (i32) {
            %least_2 = affine.load %distance[%r, 10, %last] : !distance
            %least_3 = arith.extsi %least_2 : i16 to i32
            scf.yield %least_3 : i32
          } else {
            scf.yield %c30000_i32 : i32
          }
          %least_4 = affine.for %k = 0 to 10 iter_args(%least_in = %least) -> (i32) {
            %5 = arith.shrsi %before, %k : index
            %6 = arith.andi %5, %c1 : index
            %7 = arith.cmpi ne, %6, %c0 : index
            %least_5 = scf.if %7 -> (i32) {
              %8 = memref.load %best[%before, %k] : !best
              %9 = affine.load %distance[%r, %k, %last] : !distance
              %10 = arith.extsi %8 : i16 to i32
              %11 = arith.extsi %9 : i16 to i32
              %12 = arith.addi %10, %11 : i32
              %least_6 = arith.minsi %least_in, %12 : i32
              scf.yield %least_6 : i32
            } else {
              scf.yield %least_in : i32
            }
            affine.yield %least_5 : i32
          }
          %13 = arith.trunci %least_4 : i32 to i16
          affine.store %13, %best[%set, %last] : !best
        }
      }
    }
    %shortest = affine.for %k = 0 to 10 iter_args(%shortest_in = %c30000_i32) -> (i32) {
      %14 = affine.load %best[1023, %k] : !best
      %15 = affine.load %distance[%r, %k, 10] : !distance
      %16 = arith.extsi %14 : i16 to i32
      %17 = arith.extsi %15 : i16 to i32
      %18 = arith.addi %16, %17 : i32
      %shortest_2 = arith.minsi %shortest_in, %18 : i32
      affine.yield %shortest_2 : i32
    }
    affine.store %shortest, %tour[%r] : !tour
  }
  return
}
