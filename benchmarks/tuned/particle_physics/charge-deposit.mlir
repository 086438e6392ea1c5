// A plasma's charge on a 2-D grid: each particle is shared among the four corners of its cell.
//
// large: particles=5000011 height=255 width=383
// small: particles=1201 height=27 width=35
// inputs: position=uniform(0,0.999) charge=uniform(-1,1)
!position = memref<?x2xf32> // particles, 2
!charge = memref<?xf32> // particles
!density = memref<?x?xf32> // height + 1, width + 1

func.func @charge_deposit(%particles: index, %height: index, %width: index, %position: !position,
    %charge: !charge, %density: !density) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c1_i32 = arith.constant 1 : i32
  affine.for %y = 0 to affine_map<()[s0] -> (s0 + 1)>()[%height] {
    affine.for %x = 0 to affine_map<()[s0] -> (s0 + 1)>()[%width] {
      affine.store %c0_f32, %density[%y, %x] : !density
    }
  }
  affine.for %p = 0 to %particles {
    %0 = affine.load %position[%p, 0] : !position
    %1 = arith.index_cast %width : index to i64
    %2 = arith.sitofp %1 : i64 to f32
    %u = arith.mulf %0, %2 : f32
    %3 = affine.load %position[%p, 1] : !position
    %4 = arith.index_cast %height : index to i64
    %5 = arith.sitofp %4 : i64 to f32
    %v = arith.mulf %3, %5 : f32
    %column = arith.fptosi %u : f32 to i32
    %row = arith.fptosi %v : f32 to i32
    %6 = arith.sitofp %column : i32 to f32
    %fx = arith.subf %u, %6 : f32
    %7 = arith.sitofp %row : i32 to f32
    %fy = arith.subf %v, %7 : f32
    %8 = affine.load %charge[%p] : !charge
    %9 = arith.subf %c1_f32, %fx : f32
    %10 = arith.mulf %8, %9 : f32
    %11 = arith.subf %c1_f32, %fy : f32
    %12 = arith.mulf %10, %11 : f32
    %13 = arith.index_cast %row : i32 to index
    %14 = arith.index_cast %column : i32 to index
    %15 = memref.load %density[%13, %14] : !density
    %16 = arith.addf %15, %12 : f32
    memref.store %16, %density[%13, %14] : !density
    %17 = affine.load %charge[%p] : !charge
    %18 = arith.mulf %17, %fx : f32
    %19 = arith.subf %c1_f32, %fy : f32
    %20 = arith.mulf %18, %19 : f32
    %21 = arith.index_cast %row : i32 to index
    %22 = arith.addi %column, %c1_i32 : i32
    %23 = arith.index_cast %22 : i32 to index
    %24 = memref.load %density[%21, %23] : !density
    %25 = arith.addf %24, %20 : f32
    memref.store %25, %density[%21, %23] : !density
    %26 = affine.load %charge[%p] : !charge
    %27 = arith.subf %c1_f32, %fx : f32
    %28 = arith.mulf %26, %27 : f32
    %29 = arith.mulf %28, %fy : f32
    %30 = arith.addi %row, %c1_i32 : i32
    %31 = arith.index_cast %30 : i32 to index
    %32 = arith.index_cast %column : i32 to index
    %33 = memref.load %density[%31, %32] : !density
    %34 = arith.addf %33, %29 : f32
    memref.store %34, %density[%31, %32] : !density
    %35 = affine.load %charge[%p] : !charge
    %36 = arith.mulf %35, %fx : f32
    %37 = arith.mulf %36, %fy : f32
    %38 = arith.addi %row, %c1_i32 : i32
    %39 = arith.index_cast %38 : i32 to index
    %40 = arith.addi %column, %c1_i32 : i32
    %41 = arith.index_cast %40 : i32 to index
    %42 = memref.load %density[%39, %41] : !density
    %43 = arith.addf %42, %37 : f32
    memref.store %43, %density[%39, %41] : !density
  }
  return
}
