// Wildcard matching of each name against one pattern, where 0 is any run and 1 is any one letter.
//
// large: names=60013 letters=91 symbols=23
// small: names=101 letters=61 symbols=13
// inputs: name=integers(2,4) pattern=integers(0,4)
!name = memref<?x?xi8> // names, letters
!pattern = memref<?xi8> // symbols
!fits = memref<?x?xi8> // symbols + 1, letters + 1
!matched = memref<?xi8> // names

func.func @wildcard(%names: index, %letters: index, %symbols: index, %name: !name,
    %pattern: !pattern, %fits: !fits, %matched: !matched) {
  %c1_i8 = arith.constant 1 : i8
  %c0_i8 = arith.constant 0 : i8
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %n = 0 to %names {
    affine.store %c1_i8, %fits[0, 0] : !fits
    affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%letters] {
      affine.store %c0_i8, %fits[0, %j] : !fits
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%symbols] {
      %symbol = affine.load %pattern[%i - 1] : !pattern
      %symbol_2 = arith.extui %symbol : i8 to i32
      %0 = affine.load %fits[%i - 1, 0] : !fits
      %1 = arith.cmpi eq, %symbol_2, %c0_i32 : i32
      %2 = arith.extui %0 : i8 to i32
      %3 = arith.extui %1 : i1 to i32
      %4 = arith.andi %2, %3 : i32
      %5 = arith.trunci %4 : i32 to i8
      affine.store %5, %fits[%i, 0] : !fits
      affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%letters] {
        %6 = arith.cmpi eq, %symbol_2, %c0_i32 : i32
        scf.if %6 {
          %7 = affine.load %fits[%i - 1, %j] : !fits
          %8 = affine.load %fits[%i, %j - 1] : !fits
          %9 = arith.extui %7 : i8 to i32
          %10 = arith.extui %8 : i8 to i32
          %11 = arith.ori %9, %10 : i32
          %12 = arith.trunci %11 : i32 to i8
          affine.store %12, %fits[%i, %j] : !fits
        } else {
          %13 = affine.load %fits[%i - 1, %j - 1] : !fits
          %14 = arith.cmpi eq, %symbol_2, %c1_i32 : i32
          %15 = affine.load %name[%n, %j - 1] : !name
          %16 = arith.extui %15 : i8 to i32
          %17 = arith.cmpi eq, %symbol_2, %16 : i32
          %18 = arith.ori %14, %17 : i1
          %19 = arith.extui %13 : i8 to i32
          %20 = arith.extui %18 : i1 to i32
          %21 = arith.andi %19, %20 : i32
          %22 = arith.trunci %21 : i32 to i8
          affine.store %22, %fits[%i, %j] : !fits
        }
      }
    }
    %23 = affine.load %fits[symbol(%symbols), symbol(%letters)] : !fits
    affine.store %23, %matched[%n] : !matched
  }
  return
}
