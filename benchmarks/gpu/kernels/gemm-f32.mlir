// C += A * B in single precision.
!C = memref<?x?xf32> // n, n
!A = memref<?x?xf32> // n, n
!B = memref<?x?xf32> // n, n

func.func @gemm_f32(%n: index, %C: !C, %A: !A, %B: !B) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %c = affine.load %C[%i, %j] : !C
        %a = affine.load %A[%i, %k] : !A
        %b = affine.load %B[%k, %j] : !B
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : !C
      }
    }
  }
  return
}
