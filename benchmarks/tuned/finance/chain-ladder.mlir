// Chain-ladder reserving: each triangle of claims is completed by its own development factors.
//
// large: triangles=10007 years=41
// small: triangles=13 years=23
// inputs: claims=uniform(100,200)
!claims = memref<?x?x?xf32> // triangles, years, years
!reserve = memref<?xf32> // triangles

func.func @chain_ladder(%triangles: index, %years: index, %claims: !claims, %reserve: !reserve) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %n = 0 to %triangles {
    affine.for %d = 1 to %years {
      %before, %after = affine.for %y = 0 to affine_map<(d0)[s0] -> (s0 - d0)>(%d)[%years] iter_args(%before_in = %c0_f32, %after_in = %c0_f32) -> (f32, f32) {
        %0 = affine.load %claims[%n, %y, %d - 1] : !claims
        %before_2 = arith.addf %before_in, %0 : f32
        %1 = affine.load %claims[%n, %y, %d] : !claims
        %after_2 = arith.addf %after_in, %1 : f32
        affine.yield %before_2, %after_2 : f32, f32
      }
      %factor = arith.divf %after, %before : f32
      affine.for %y = affine_map<(d0)[s0] -> (s0 - d0)>(%d)[%years] to %years {
        %2 = affine.load %claims[%n, %y, %d - 1] : !claims
        %3 = arith.mulf %2, %factor : f32
        affine.store %3, %claims[%n, %y, %d] : !claims
      }
    }
    %total = affine.for %y = 0 to %years iter_args(%total_in = %c0_f32) -> (f32) {
      %4 = affine.load %claims[%n, %y, symbol(%years) - 1] : !claims
      %5 = affine.load %claims[%n, %y, symbol(%years) - 1 - %y] : !claims
      %6 = arith.subf %4, %5 : f32
      %total_2 = arith.addf %total_in, %6 : f32
      affine.yield %total_2 : f32
    }
    affine.store %total, %reserve[%n] : !reserve
  }
  return
}
