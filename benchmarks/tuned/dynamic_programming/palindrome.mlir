// The longest palindromic subsequence of each stretch of a string, shortest stretches first.
//
// large: n=3001
// small: n=113
// inputs: text=integers(0,4) longest=0
!text = memref<?xi8> // n
!longest = memref<?x?xi16> // n, n

func.func @palindrome(%n: index, %text: !text, %longest: !longest) {
  %c1_i16 = arith.constant 1 : i16
  %c2_i32 = arith.constant 2 : i32
  affine.for %i = 0 to %n {
    affine.store %c1_i16, %longest[%i, %i] : !longest
  }
  affine.for %span = 1 to %n {
    affine.for %i = 0 to affine_map<(d0)[s0] -> (s0 - d0)>(%span)[%n] {
      %j = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %span)
      %0 = affine.load %text[%i] : !text
      %1 = affine.load %text[%j] : !text
      %2 = arith.extui %0 : i8 to i32
      %3 = arith.extui %1 : i8 to i32
      %4 = arith.cmpi eq, %2, %3 : i32
      scf.if %4 {
        %5 = affine.load %longest[%i + 1, %j - 1] : !longest
        %6 = arith.extsi %5 : i16 to i32
        %7 = arith.addi %6, %c2_i32 : i32
        %8 = arith.trunci %7 : i32 to i16
        affine.store %8, %longest[%i, %j] : !longest
      } else {
        %9 = affine.load %longest[%i + 1, %j] : !longest
        %10 = affine.load %longest[%i, %j - 1] : !longest
        %11 = arith.extsi %9 : i16 to i32
        %12 = arith.extsi %10 : i16 to i32
        %13 = arith.maxsi %11, %12 : i32
        %14 = arith.trunci %13 : i32 to i16
        affine.store %14, %longest[%i, %j] : !longest
      }
    }
  }
  return
}
