// The two products of a BiCG step: s = transpose(A) * r and q = A * p.
//
// large: m=1900 n=2100
// small: m=54 n=60
!A = memref<?x?xf64> // n, m
!s = memref<?xf64> // m
!q = memref<?xf64> // n
!p = memref<?xf64> // m
!r = memref<?xf64> // n

func.func @bicg(%m: index, %n: index, %A: !A, %s: !s, %q: !q, %p: !p, %r: !r) {
  %c0 = arith.constant 0.0 : f64
  affine.for %i = 0 to %m {
    affine.store %c0, %s[%i] : !s
  }
  affine.for %i = 0 to %n {
    affine.store %c0, %q[%i] : !q
    affine.for %j = 0 to %m {
      %0 = affine.load %s[%j] : !s
      %1 = affine.load %r[%i] : !r
      %2 = affine.load %A[%i, %j] : !A
      %3 = arith.mulf %1, %2 : f64
      %4 = arith.addf %0, %3 : f64
      affine.store %4, %s[%j] : !s
      %5 = affine.load %q[%i] : !q
      %6 = affine.load %A[%i, %j] : !A
      %7 = affine.load %p[%j] : !p
      %8 = arith.mulf %6, %7 : f64
      %9 = arith.addf %5, %8 : f64
      affine.store %9, %q[%i] : !q
    }
  }
  return
}
