// Line breaking: the least sum of squared slack for each paragraph, with up to 20 words on a line.
//
// large: paragraphs=4001 words=211
// small: paragraphs=37 words=211
// inputs: measure=72 length=integers(1,12)
!length = memref<?x?xi8> // paragraphs, words
!cost = memref<?xi32> // words + 1
!start = memref<?x?xi16> // paragraphs, words

func.func @line_breaking(%paragraphs: index, %words: index, %measure: i32, %length: !length,
    %cost: !cost, %start: !start) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c1000000000_i32 = arith.constant 1000000000 : i32
  affine.for %p = 0 to %paragraphs {
    affine.store %c0_i32, %cost[0] : !cost
    affine.for %last = 0 to %words {
      %slack = arith.addi %measure, %c1_i32 : i32
      %slack_2, %least, %first = affine.for %k = 0 to min affine_map<(d0) -> (20, d0 + 1)>(%last) iter_args(%slack_in = %slack, %least_in = %c1000000000_i32, %first_in = %c0_i32) -> (i32, i32, i32) {
        %0 = affine.load %length[%p, %last - %k] : !length
        %1 = arith.extui %0 : i8 to i32
        %2 = arith.addi %1, %c1_i32 : i32
        %slack_3 = arith.subi %slack_in, %2 : i32
        %3 = affine.load %cost[%last - %k] : !cost
        %4 = arith.muli %slack_3, %slack_3 : i32
        %total = arith.addi %3, %4 : i32
        %5 = arith.cmpi sge, %slack_3, %c0_i32 : i32
        %6 = arith.cmpi slt, %total, %least_in : i32
        %7 = arith.andi %5, %6 : i1
        %least_2, %first_2 = scf.if %7 -> (i32, i32) {
          %first_3 = arith.subi %last, %k : index
          %first_4 = arith.index_cast %first_3 : index to i32
          scf.yield %total, %first_4 : i32, i32
        } else {
          scf.yield %least_in, %first_in : i32, i32
        }
        affine.yield %slack_3, %least_2, %first_2 : i32, i32, i32
      }
      affine.store %least, %cost[%last + 1] : !cost
      %8 = arith.trunci %first : i32 to i16
      affine.store %8, %start[%p, %last] : !start
    }
  }
  return
}
