// Phase separation by the Cahn-Hilliard equation on a periodic grid, in explicit steps.
//
// large: steps=31 height=403 width=517
// small: steps=5 height=37 width=51
// inputs: dt=0.01 kappa=0.5 phase=uniform(-0.1,0.1)
!phase = memref<?x?xf64> // height, width
!potential = memref<?x?xf64> // height, width

func.func @cahn_hilliard(%steps: index, %height: index, %width: index, %dt: f64, %kappa: f64,
    %phase: !phase, %potential: !potential) {
  %c0_index = arith.constant 0 : index
  %c1_index = arith.constant 1 : index
  %c4 = arith.constant 4.0 : f64
  affine.for %t = 0 to %steps {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %0 = arith.cmpi eq, %y, %c0_index : index
        %1 = arith.subi %height, %c1_index : index
        %2 = arith.subi %y, %c1_index : index
        %up = arith.select %0, %1, %2 : index
        %3 = arith.subi %height, %c1_index : index
        %4 = arith.cmpi eq, %y, %3 : index
        %5 = arith.addi %y, %c1_index : index
        %down = arith.select %4, %c0_index, %5 : index
        %6 = arith.cmpi eq, %x, %c0_index : index
        %7 = arith.subi %width, %c1_index : index
        %8 = arith.subi %x, %c1_index : index
        %left = arith.select %6, %7, %8 : index
        %9 = arith.subi %width, %c1_index : index
        %10 = arith.cmpi eq, %x, %9 : index
        %11 = arith.addi %x, %c1_index : index
        %right = arith.select %10, %c0_index, %11 : index
        %c = affine.load %phase[%y, %x] : !phase
        %12 = memref.load %phase[%up, %x] : !phase
        %13 = memref.load %phase[%down, %x] : !phase
        %14 = arith.addf %12, %13 : f64
        %15 = memref.load %phase[%y, %left] : !phase
        %16 = arith.addf %14, %15 : f64
        %17 = memref.load %phase[%y, %right] : !phase
        %around = arith.addf %16, %17 : f64
        %18 = arith.mulf %c, %c : f64
        %19 = arith.mulf %18, %c : f64
        %20 = arith.subf %19, %c : f64
        %21 = arith.mulf %c4, %c : f64
        %22 = arith.subf %around, %21 : f64
        %23 = arith.mulf %kappa, %22 : f64
        %24 = arith.subf %20, %23 : f64
        affine.store %24, %potential[%y, %x] : !potential
      }
    }
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %25 = arith.cmpi eq, %y, %c0_index : index
        %26 = arith.subi %height, %c1_index : index
        %27 = arith.subi %y, %c1_index : index
        %up_2 = arith.select %25, %26, %27 : index
        %28 = arith.subi %height, %c1_index : index
        %29 = arith.cmpi eq, %y, %28 : index
        %30 = arith.addi %y, %c1_index : index
        %down_2 = arith.select %29, %c0_index, %30 : index
        %31 = arith.cmpi eq, %x, %c0_index : index
        %32 = arith.subi %width, %c1_index : index
        %33 = arith.subi %x, %c1_index : index
        %left_2 = arith.select %31, %32, %33 : index
        %34 = arith.subi %width, %c1_index : index
        %35 = arith.cmpi eq, %x, %34 : index
        %36 = arith.addi %x, %c1_index : index
        %right_2 = arith.select %35, %c0_index, %36 : index
        %37 = memref.load %potential[%up_2, %x] : !potential
        %38 = memref.load %potential[%down_2, %x] : !potential
        %39 = arith.addf %37, %38 : f64
        %40 = memref.load %potential[%y, %left_2] : !potential
        %41 = arith.addf %39, %40 : f64
        %42 = memref.load %potential[%y, %right_2] : !potential
        %around_2 = arith.addf %41, %42 : f64
        %43 = affine.load %potential[%y, %x] : !potential
        %44 = arith.mulf %c4, %43 : f64
        %45 = arith.subf %around_2, %44 : f64
        %46 = arith.mulf %dt, %45 : f64
        %47 = affine.load %phase[%y, %x] : !phase
        %48 = arith.addf %47, %46 : f64
        affine.store %48, %phase[%y, %x] : !phase
      }
    }
  }
  return
}
