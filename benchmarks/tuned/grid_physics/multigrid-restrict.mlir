// A multigrid step in 3-D: the residual of Poisson's equation, averaged onto cells twice as wide.
//
// large: depth=131 height=107 width=125
// small: depth=5 height=6 width=7
// inputs: scale=4.0 u=uniform(-1,1) f=uniform(-1,1)
!u = memref<?x?x?xf32> // 2 * depth + 2, 2 * height + 2, 2 * width + 2
!f = memref<?x?x?xf32> // 2 * depth, 2 * height, 2 * width
!r = memref<?x?x?xf32> // 2 * depth, 2 * height, 2 * width
!coarse = memref<?x?x?xf32> // depth, height, width

func.func @multigrid_restrict(%depth: index, %height: index, %width: index, %scale: f32, %u: !u,
    %f: !f, %r: !r, %coarse: !coarse) {
  %c6_f32 = arith.constant 6.0 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c0_125_f32 = arith.constant 0.125 : f32
  affine.for %z = 0 to affine_map<()[s0] -> (s0 * 2)>()[%depth] {
    affine.for %y = 0 to affine_map<()[s0] -> (s0 * 2)>()[%height] {
      affine.for %x = 0 to affine_map<()[s0] -> (s0 * 2)>()[%width] {
        %0 = affine.load %u[%z, %y + 1, %x + 1] : !u
        %1 = affine.load %u[%z + 2, %y + 1, %x + 1] : !u
        %2 = arith.addf %0, %1 : f32
        %3 = affine.load %u[%z + 1, %y, %x + 1] : !u
        %4 = arith.addf %2, %3 : f32
        %5 = affine.load %u[%z + 1, %y + 2, %x + 1] : !u
        %6 = arith.addf %4, %5 : f32
        %7 = affine.load %u[%z + 1, %y + 1, %x] : !u
        %8 = arith.addf %6, %7 : f32
        %9 = affine.load %u[%z + 1, %y + 1, %x + 2] : !u
        %around = arith.addf %8, %9 : f32
        %10 = affine.load %f[%z, %y, %x] : !f
        %11 = affine.load %u[%z + 1, %y + 1, %x + 1] : !u
        %12 = arith.mulf %c6_f32, %11 : f32
        %13 = arith.subf %12, %around : f32
        %14 = arith.mulf %scale, %13 : f32
        %15 = arith.subf %10, %14 : f32
        affine.store %15, %r[%z, %y, %x] : !r
      }
    }
  }
  affine.for %z = 0 to %depth {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %sum = affine.for %i = 0 to 2 iter_args(%sum_in = %c0_f32) -> (f32) {
          %sum_2 = affine.for %j = 0 to 2 iter_args(%sum_in_2 = %sum_in) -> (f32) {
            %sum_3 = affine.for %k = 0 to 2 iter_args(%sum_in_3 = %sum_in_2) -> (f32) {
              %16 = affine.load %r[%z * 2 + %i, %y * 2 + %j, %x * 2 + %k] : !r
              %sum_4 = arith.addf %sum_in_3, %16 : f32
              affine.yield %sum_4 : f32
            }
            affine.yield %sum_3 : f32
          }
          affine.yield %sum_2 : f32
        }
        %17 = arith.mulf %c0_125_f32, %sum : f32
        affine.store %17, %coarse[%z, %y, %x] : !coarse
      }
    }
  }
  return
}
