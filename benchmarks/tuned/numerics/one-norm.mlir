// The 1-norm of a matrix: the largest sum of absolute values in a column.
//
// large: rows=1300 columns=1100
// small: rows=60 columns=65
// inputs: A=uniform(-1,1)
!A = memref<?x?xf64> // rows, columns
!result = memref<1xf64> // 1

func.func @one_norm(%rows: index, %columns: index, %A: !A, %result: !result) {
  %c0_f64 = arith.constant 0.0 : f64
  %norm_slot = memref.alloca() : memref<f64>
  %total_slot = memref.alloca() : memref<f64>
  memref.store %c0_f64, %norm_slot[] : memref<f64>
  affine.for %j = 0 to %columns {
    memref.store %c0_f64, %total_slot[] : memref<f64>
    affine.for %i = 0 to %rows {
      %A_ij = affine.load %A[%i, %j] : !A
      %magnitude = math.absf %A_ij : f64
      %total = memref.load %total_slot[] : memref<f64>
      %total_next = arith.addf %total, %magnitude : f64
      memref.store %total_next, %total_slot[] : memref<f64>
    }
    %total_2 = memref.load %total_slot[] : memref<f64>
    %norm = memref.load %norm_slot[] : memref<f64>
    %is_greater = arith.cmpf ogt, %total_2, %norm : f64
    scf.if %is_greater {
      %total_3 = memref.load %total_slot[] : memref<f64>
      memref.store %total_3, %norm_slot[] : memref<f64>
    }
  }
  %norm_2 = memref.load %norm_slot[] : memref<f64>
  affine.store %norm_2, %result[0] : !result
  return
}
