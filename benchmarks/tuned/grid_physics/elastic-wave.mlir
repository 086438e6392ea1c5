// Elastic waves on a staggered 2-D grid: velocities from stresses, then stresses from velocities.
//
// large: steps=51 depth=401 width=751
// small: steps=7 depth=27 width=35
// inputs: buoyancy=uniform(0.2,0.3) lame=uniform(0.2,0.3) shear=uniform(0.1,0.2) vx=0 vz=0 xx=uniform(-1,1) zz=uniform(-1,1) xz=0
!buoyancy = memref<?x?xf32> // depth, width
!lame = memref<?x?xf32> // depth, width
!shear = memref<?x?xf32> // depth, width
!vx = memref<?x?xf32> // depth, width
!vz = memref<?x?xf32> // depth, width
!xx = memref<?x?xf32> // depth, width
!zz = memref<?x?xf32> // depth, width
!xz = memref<?x?xf32> // depth, width

func.func @elastic_wave(%steps: index, %depth: index, %width: index, %buoyancy: !buoyancy,
    %lame: !lame, %shear: !shear, %vx: !vx, %vz: !vz, %xx: !xx, %zz: !zz, %xz: !xz) {
  %c2_f32 = arith.constant 2.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %z = 1 to affine_map<()[s0] -> (s0 - 1)>()[%depth] {
      affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
        %0 = affine.load %buoyancy[%z, %x] : !buoyancy
        %1 = affine.load %xx[%z, %x] : !xx
        %2 = affine.load %xx[%z, %x - 1] : !xx
        %3 = arith.subf %1, %2 : f32
        %4 = affine.load %xz[%z, %x] : !xz
        %5 = arith.addf %3, %4 : f32
        %6 = affine.load %xz[%z - 1, %x] : !xz
        %7 = arith.subf %5, %6 : f32
        %8 = arith.mulf %0, %7 : f32
        %9 = affine.load %vx[%z, %x] : !vx
        %10 = arith.addf %9, %8 : f32
        affine.store %10, %vx[%z, %x] : !vx
        %11 = affine.load %buoyancy[%z, %x] : !buoyancy
        %12 = affine.load %xz[%z, %x + 1] : !xz
        %13 = affine.load %xz[%z, %x] : !xz
        %14 = arith.subf %12, %13 : f32
        %15 = affine.load %zz[%z + 1, %x] : !zz
        %16 = arith.addf %14, %15 : f32
        %17 = affine.load %zz[%z, %x] : !zz
        %18 = arith.subf %16, %17 : f32
        %19 = arith.mulf %11, %18 : f32
        %20 = affine.load %vz[%z, %x] : !vz
        %21 = arith.addf %20, %19 : f32
        affine.store %21, %vz[%z, %x] : !vz
      }
    }
    affine.for %z = 1 to affine_map<()[s0] -> (s0 - 1)>()[%depth] {
      affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
        %22 = affine.load %vx[%z, %x + 1] : !vx
        %23 = affine.load %vx[%z, %x] : !vx
        %ex = arith.subf %22, %23 : f32
        %24 = affine.load %vz[%z, %x] : !vz
        %25 = affine.load %vz[%z - 1, %x] : !vz
        %ez = arith.subf %24, %25 : f32
        %26 = affine.load %lame[%z, %x] : !lame
        %27 = arith.addf %ex, %ez : f32
        %bulk = arith.mulf %26, %27 : f32
        %mu = affine.load %shear[%z, %x] : !shear
        %28 = arith.mulf %c2_f32, %mu : f32
        %29 = arith.mulf %28, %ex : f32
        %30 = arith.addf %bulk, %29 : f32
        %31 = affine.load %xx[%z, %x] : !xx
        %32 = arith.addf %31, %30 : f32
        affine.store %32, %xx[%z, %x] : !xx
        %33 = arith.mulf %c2_f32, %mu : f32
        %34 = arith.mulf %33, %ez : f32
        %35 = arith.addf %bulk, %34 : f32
        %36 = affine.load %zz[%z, %x] : !zz
        %37 = arith.addf %36, %35 : f32
        affine.store %37, %zz[%z, %x] : !zz
        %38 = affine.load %vx[%z + 1, %x] : !vx
        %39 = affine.load %vx[%z, %x] : !vx
        %40 = arith.subf %38, %39 : f32
        %41 = affine.load %vz[%z, %x] : !vz
        %42 = arith.addf %40, %41 : f32
        %43 = affine.load %vz[%z, %x - 1] : !vz
        %44 = arith.subf %42, %43 : f32
        %45 = arith.mulf %mu, %44 : f32
        %46 = affine.load %xz[%z, %x] : !xz
        %47 = arith.addf %46, %45 : f32
        affine.store %47, %xz[%z, %x] : !xz
      }
    }
  }
  return
}
