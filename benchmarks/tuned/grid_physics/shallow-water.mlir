// The shallow-water equations on a staggered grid, forward-backward in time, with upwind depths.
//
// large: steps=41 height=501 width=703
// small: steps=7 height=27 width=35
// inputs: ratio=0.05 gravity=9.81 h=uniform(0.95,1.05) u=0 v=0 east=0 north=0
!h = memref<?x?xf32> // height, width
!u = memref<?x?xf32> // height, width + 1
!v = memref<?x?xf32> // height + 1, width
!east = memref<?x?xf32> // height, width + 1
!north = memref<?x?xf32> // height + 1, width

func.func @shallow_water(%steps: index, %height: index, %width: index, %ratio: f32, %gravity: f32,
    %h: !h, %u: !u, %v: !v, %east: !east, %north: !north) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %y = 0 to %height {
      affine.for %x = 1 to %width {
        %behind = affine.load %h[%y, %x - 1] : !h
        %ahead = affine.load %h[%y, %x] : !h
        %0 = arith.mulf %gravity, %ratio : f32
        %1 = arith.subf %ahead, %behind : f32
        %2 = arith.mulf %0, %1 : f32
        %3 = affine.load %u[%y, %x] : !u
        %4 = arith.subf %3, %2 : f32
        affine.store %4, %u[%y, %x] : !u
        %5 = affine.load %u[%y, %x] : !u
        %6 = affine.load %u[%y, %x] : !u
        %7 = arith.cmpf ogt, %6, %c0_f32 : f32
        %8 = arith.select %7, %behind, %ahead : f32
        %9 = arith.mulf %5, %8 : f32
        affine.store %9, %east[%y, %x] : !east
      }
    }
    affine.for %y = 1 to %height {
      affine.for %x = 0 to %width {
        %behind_2 = affine.load %h[%y - 1, %x] : !h
        %ahead_2 = affine.load %h[%y, %x] : !h
        %10 = arith.mulf %gravity, %ratio : f32
        %11 = arith.subf %ahead_2, %behind_2 : f32
        %12 = arith.mulf %10, %11 : f32
        %13 = affine.load %v[%y, %x] : !v
        %14 = arith.subf %13, %12 : f32
        affine.store %14, %v[%y, %x] : !v
        %15 = affine.load %v[%y, %x] : !v
        %16 = affine.load %v[%y, %x] : !v
        %17 = arith.cmpf ogt, %16, %c0_f32 : f32
        %18 = arith.select %17, %behind_2, %ahead_2 : f32
        %19 = arith.mulf %15, %18 : f32
        affine.store %19, %north[%y, %x] : !north
      }
    }
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %20 = affine.load %east[%y, %x + 1] : !east
        %21 = affine.load %east[%y, %x] : !east
        %22 = arith.subf %20, %21 : f32
        %23 = affine.load %north[%y + 1, %x] : !north
        %24 = arith.addf %22, %23 : f32
        %25 = affine.load %north[%y, %x] : !north
        %26 = arith.subf %24, %25 : f32
        %27 = arith.mulf %ratio, %26 : f32
        %28 = affine.load %h[%y, %x] : !h
        %29 = arith.subf %28, %27 : f32
        affine.store %29, %h[%y, %x] : !h
      }
    }
  }
  return
}
