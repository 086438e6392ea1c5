// The stiffness matrix of each eight-node finite element, summed over its eight Gauss points.
//
// large: elements=79507
// small: elements=11
// inputs: gradient=uniform(-1,1) volume=uniform(0.5,1.5)
!gradient = memref<?x8x8x3xf64> // elements, 8, 8, 3
!volume = memref<?x8xf64> // elements, 8
!conductivity = memref<?xf64> // elements
!K = memref<?x8x8xf64> // elements, 8, 8

func.func @element_stiffness(%elements: index, %gradient: !gradient, %volume: !volume,
    %conductivity: !conductivity, %K: !K) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %e = 0 to %elements {
    affine.for %a = 0 to 8 {
      affine.for %b = 0 to 8 {
        affine.store %c0_f64, %K[%e, %a, %b] : !K
      }
    }
    affine.for %q = 0 to 8 {
      %0 = affine.load %conductivity[%e] : !conductivity
      %1 = affine.load %volume[%e, %q] : !volume
      %weight = arith.mulf %0, %1 : f64
      affine.for %a = 0 to 8 {
        affine.for %b = 0 to 8 {
          %dot = affine.for %d = 0 to 3 iter_args(%dot_in = %c0_f64) -> (f64) {
            %2 = affine.load %gradient[%e, %q, %a, %d] : !gradient
            %3 = affine.load %gradient[%e, %q, %b, %d] : !gradient
            %4 = arith.mulf %2, %3 : f64
            %dot_2 = arith.addf %dot_in, %4 : f64
            affine.yield %dot_2 : f64
          }
          %5 = arith.mulf %weight, %dot : f64
          %6 = affine.load %K[%e, %a, %b] : !K
          %7 = arith.addf %6, %5 : f64
          affine.store %7, %K[%e, %a, %b] : !K
        }
      }
    }
  }
  return
}
