// Implicit vertical diffusion in each column of an atmosphere model, by the Thomas algorithm.
//
// large: columns=30011 levels=91
// small: columns=21 levels=43
// inputs: below=uniform(-1,0) diagonal=uniform(3,4) above=uniform(-1,0)
!below = memref<?x?xf64> // columns, levels
!diagonal = memref<?x?xf64> // columns, levels
!above = memref<?x?xf64> // columns, levels
!x = memref<?x?xf64> // columns, levels
!ratio = memref<?xf64> // levels

func.func @tridiagonal(%columns: index, %levels: index, %below: !below, %diagonal: !diagonal,
    %above: !above, %x: !x, %ratio: !ratio) {
  affine.for %c = 0 to %columns {
    %0 = affine.load %above[%c, 0] : !above
    %1 = affine.load %diagonal[%c, 0] : !diagonal
    %2 = arith.divf %0, %1 : f64
    affine.store %2, %ratio[0] : !ratio
    %3 = affine.load %diagonal[%c, 0] : !diagonal
    %4 = affine.load %x[%c, 0] : !x
    %5 = arith.divf %4, %3 : f64
    affine.store %5, %x[%c, 0] : !x
    affine.for %k = 1 to %levels {
      %6 = affine.load %diagonal[%c, %k] : !diagonal
      %7 = affine.load %below[%c, %k] : !below
      %8 = affine.load %ratio[%k - 1] : !ratio
      %9 = arith.mulf %7, %8 : f64
      %pivot = arith.subf %6, %9 : f64
      %10 = affine.load %above[%c, %k] : !above
      %11 = arith.divf %10, %pivot : f64
      affine.store %11, %ratio[%k] : !ratio
      %12 = affine.load %x[%c, %k] : !x
      %13 = affine.load %below[%c, %k] : !below
      %14 = affine.load %x[%c, %k - 1] : !x
      %15 = arith.mulf %13, %14 : f64
      %16 = arith.subf %12, %15 : f64
      %17 = arith.divf %16, %pivot : f64
      affine.store %17, %x[%c, %k] : !x
    }
    affine.for %k = 0 to affine_map<()[s0] -> (s0 - 1)>()[%levels] {
      %18 = affine.load %ratio[symbol(%levels) - %k - 2] : !ratio
      %19 = affine.load %x[%c, symbol(%levels) - %k - 1] : !x
      %20 = arith.mulf %18, %19 : f64
      %21 = affine.load %x[%c, symbol(%levels) - %k - 2] : !x
      %22 = arith.subf %21, %20 : f64
      affine.store %22, %x[%c, symbol(%levels) - %k - 2] : !x
    }
  }
  return
}
