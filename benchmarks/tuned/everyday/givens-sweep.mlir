// Applies a sequence of Givens rotations to adjacent rows of a matrix.
//
// large: rows=1100 columns=1300
// small: rows=55 columns=65
// inputs: cosine=0.8 sine=0.6 A=uniform(-1,1)
!cosine = memref<?xf64> // rows
!sine = memref<?xf64> // rows
!A = memref<?x?xf64> // rows, columns

func.func @givens_sweep(%rows: index, %columns: index, %cosine: !cosine, %sine: !sine, %A: !A) {
  affine.for %i = 0 to affine_map<()[rows] -> (rows - 1)>()[%rows] {
    %c = affine.load %cosine[%i] : !cosine
    %s = affine.load %sine[%i] : !sine
    affine.for %j = 0 to %columns {
      %upper = affine.load %A[%i, %j] : !A
      %lower = affine.load %A[%i + 1, %j] : !A
      %product = arith.mulf %c, %upper : f64
      %product_2 = arith.mulf %s, %lower : f64
      %A_new = arith.addf %product, %product_2 : f64
      affine.store %A_new, %A[%i, %j] : !A
      %product_3 = arith.mulf %c, %lower : f64
      %product_4 = arith.mulf %s, %upper : f64
      %A_new_2 = arith.subf %product_3, %product_4 : f64
      affine.store %A_new_2, %A[%i + 1, %j] : !A
    }
  }
  return
}
