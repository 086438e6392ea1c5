// Euler's equations of a gas in a tube, by Rusanov fluxes of interleaved mass, momentum and energy.
//
// large: steps=301 cells=20011
// small: steps=21 cells=501
// inputs: ratio=0.1 density=uniform(0.5,1) pressure=uniform(0.5,1)
!density = memref<?xf64> // cells
!pressure = memref<?xf64> // cells
!q = memref<?x3xf64> // cells, 3
!flux = memref<?x3xf64> // cells - 1, 3

func.func @shock_tube(%steps: index, %cells: index, %ratio: f64, %density: !density,
    %pressure: !pressure, %q: !q, %flux: !flux) {
  %c0_f64 = arith.constant 0.0 : f64
  %c0_4_f64 = arith.constant 0.4 : f64
  %c0_5_f64 = arith.constant 0.5 : f64
  %c1_4_f64 = arith.constant 1.4 : f64
  affine.for %i = 0 to %cells {
    %0 = affine.load %density[%i] : !density
    affine.store %0, %q[%i, 0] : !q
    affine.store %c0_f64, %q[%i, 1] : !q
    %1 = affine.load %pressure[%i] : !pressure
    %2 = arith.divf %1, %c0_4_f64 : f64
    affine.store %2, %q[%i, 2] : !q
  }
  affine.for %t = 0 to %steps {
    affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%cells] {
      %rl = affine.load %q[%i, 0] : !q
      %ml = affine.load %q[%i, 1] : !q
      %el = affine.load %q[%i, 2] : !q
      %rr = affine.load %q[%i + 1, 0] : !q
      %mr = affine.load %q[%i + 1, 1] : !q
      %er = affine.load %q[%i + 1, 2] : !q
      %ul = arith.divf %ml, %rl : f64
      %ur = arith.divf %mr, %rr : f64
      %3 = arith.mulf %c0_5_f64, %ml : f64
      %4 = arith.mulf %3, %ul : f64
      %5 = arith.subf %el, %4 : f64
      %pl = arith.mulf %c0_4_f64, %5 : f64
      %6 = arith.mulf %c0_5_f64, %mr : f64
      %7 = arith.mulf %6, %ur : f64
      %8 = arith.subf %er, %7 : f64
      %pr = arith.mulf %c0_4_f64, %8 : f64
      %9 = math.absf %ul : f64
      %10 = arith.mulf %c1_4_f64, %pl : f64
      %11 = arith.divf %10, %rl : f64
      %12 = math.sqrt %11 : f64
      %13 = arith.addf %9, %12 : f64
      %14 = math.absf %ur : f64
      %15 = arith.mulf %c1_4_f64, %pr : f64
      %16 = arith.divf %15, %rr : f64
      %17 = math.sqrt %16 : f64
      %18 = arith.addf %14, %17 : f64
      %19 = arith.cmpf ogt, %13, %18 : f64
      %speed = arith.select %19, %13, %18 : f64
      %20 = arith.addf %ml, %mr : f64
      %21 = arith.subf %rr, %rl : f64
      %22 = arith.mulf %speed, %21 : f64
      %23 = arith.subf %20, %22 : f64
      %24 = arith.mulf %c0_5_f64, %23 : f64
      affine.store %24, %flux[%i, 0] : !flux
      %25 = arith.mulf %ml, %ul : f64
      %26 = arith.addf %25, %pl : f64
      %27 = arith.mulf %mr, %ur : f64
      %28 = arith.addf %26, %27 : f64
      %29 = arith.addf %28, %pr : f64
      %30 = arith.subf %mr, %ml : f64
      %31 = arith.mulf %speed, %30 : f64
      %32 = arith.subf %29, %31 : f64
      %33 = arith.mulf %c0_5_f64, %32 : f64
      affine.store %33, %flux[%i, 1] : !flux
      %34 = arith.addf %el, %pl : f64
      %35 = arith.mulf %34, %ul : f64
      %36 = arith.addf %er, %pr : f64
      %37 = arith.mulf %36, %ur : f64
      %38 = arith.addf %35, %37 : f64
      %39 = arith.subf %er, %el : f64
      %40 = arith.mulf %speed, %39 : f64
      %41 = arith.subf %38, %40 : f64
      %42 = arith.mulf %c0_5_f64, %41 : f64
      affine.store %42, %flux[%i, 2] : !flux
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%cells] {
      affine.for %k = 0 to 3 {
        %43 = affine.load %flux[%i, %k] : !flux
        %44 = affine.load %flux[%i - 1, %k] : !flux
        %45 = arith.subf %43, %44 : f64
        %46 = arith.mulf %ratio, %45 : f64
        %47 = affine.load %q[%i, %k] : !q
        %48 = arith.subf %47, %46 : f64
        affine.store %48, %q[%i, %k] : !q
      }
    }
  }
  return
}
