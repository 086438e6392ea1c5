// Smith-Waterman scores of one query against many DNA reads, with affine gaps, a row at a time.
//
// large: reads=401 length=151 query_length=251
// small: reads=21 length=51 query_length=75
// inputs: bases=integers(0,4) query=integers(0,4)
!bases = memref<?x?xi8> // reads, length
!query = memref<?xi8> // query_length
!row = memref<?xi16> // query_length
!gap = memref<?xi16> // query_length
!best = memref<?xi16> // reads

func.func @smith_waterman(%reads: index, %length: index, %query_length: index, %bases: !bases,
    %query: !query, %row: !row, %gap: !gap, %best: !best) {
  %c0_i16 = arith.constant 0 : i16
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c5_i32 = arith.constant 5 : i32
  %c2_i32 = arith.constant 2 : i32
  %cm3_i32 = arith.constant -3 : i32
  affine.for %r = 0 to %reads {
    affine.for %j = 0 to %query_length {
      affine.store %c0_i16, %row[%j] : !row
      affine.store %c0_i16, %gap[%j] : !gap
    }
    %top = affine.for %i = 0 to %length iter_args(%top_in = %c0_i32) -> (i32) {
      %across, %left, %diagonal, %top_2 = affine.for %j = 0 to %query_length iter_args(%across_in = %c0_i32, %left_in = %c0_i32, %diagonal_in = %c0_i32, %top_in_2 = %top_in) -> (i32, i32, i32, i32) {
        %up = affine.load %row[%j] : !row
        %0 = arith.extsi %up : i16 to i32
        %1 = affine.load %gap[%j] : !gap
        %2 = arith.extsi %1 : i16 to i32
        %3 = arith.subi %2, %c1_i32 : i32
        %4 = arith.subi %0, %c5_i32 : i32
        %down = arith.maxsi %3, %4 : i32
        %5 = arith.subi %across_in, %c1_i32 : i32
        %6 = arith.subi %left_in, %c5_i32 : i32
        %across_2 = arith.maxsi %5, %6 : i32
        %7 = affine.load %bases[%r, %i] : !bases
        %8 = affine.load %query[%j] : !query
        %9 = arith.extsi %7 : i8 to i32
        %10 = arith.extsi %8 : i8 to i32
        %11 = arith.cmpi eq, %9, %10 : i32
        %12 = arith.select %11, %c2_i32, %cm3_i32 : i32
        %pair = arith.addi %diagonal_in, %12 : i32
        %13 = arith.maxsi %pair, %c0_i32 : i32
        %14 = arith.maxsi %down, %across_2 : i32
        %left_2 = arith.maxsi %13, %14 : i32
        %15 = arith.trunci %down : i32 to i16
        affine.store %15, %gap[%j] : !gap
        %16 = arith.trunci %left_2 : i32 to i16
        affine.store %16, %row[%j] : !row
        %top_3 = arith.maxsi %top_in_2, %left_2 : i32
        affine.yield %across_2, %left_2, %0, %top_3 : i32, i32, i32, i32
      }
      affine.yield %top_2 : i32
    }
    %17 = arith.trunci %top : i32 to i16
    affine.store %17, %best[%r] : !best
  }
  return
}
