// Deriche's recursive smoothing filter: both ways along the rows, then along the columns.
//
// large: w=4096 h=2160
// small: w=48 h=36
// inputs: alpha=0.25
!in = memref<?x?xf32> // w, h
!out = memref<?x?xf32> // w, h
!y1 = memref<?x?xf32> // w, h
!y2 = memref<?x?xf32> // w, h

func.func @deriche(%w: index, %h: index, %alpha: f32, %in: !in, %out: !out, %y1: !y1, %y2: !y2) {
  %c1 = arith.constant 1.0 : f32
  %c2 = arith.constant 2.0 : f32
  %c0 = arith.constant 0.0 : f32
  %tm1 = memref.alloca() : memref<f32>
  %um1 = memref.alloca() : memref<f32>
  %um2 = memref.alloca() : memref<f32>
  %tp1 = memref.alloca() : memref<f32>
  %tp2 = memref.alloca() : memref<f32>
  %up1 = memref.alloca() : memref<f32>
  %up2 = memref.alloca() : memref<f32>
  %0 = arith.negf %alpha : f32
  %decay = math.exp %0 : f32
  %1 = arith.subf %c1, %decay : f32
  %2 = arith.mulf %1, %1 : f32
  %3 = arith.mulf %c2, %alpha : f32
  %4 = arith.mulf %3, %decay : f32
  %5 = arith.addf %c1, %4 : f32
  %6 = math.exp %3 : f32
  %7 = arith.subf %5, %6 : f32
  %k = arith.divf %2, %7 : f32
  %8 = arith.mulf %k, %decay : f32
  %9 = arith.subf %alpha, %c1 : f32
  %a2 = arith.mulf %8, %9 : f32
  %10 = arith.mulf %k, %decay : f32
  %11 = arith.addf %alpha, %c1 : f32
  %a3 = arith.mulf %10, %11 : f32
  %12 = arith.negf %k : f32
  %13 = arith.negf %c2 : f32
  %14 = arith.mulf %13, %alpha : f32
  %15 = math.exp %14 : f32
  %a4 = arith.mulf %12, %15 : f32
  %16 = arith.negf %alpha : f32
  %b1 = math.powf %c2, %16 : f32
  %17 = arith.negf %c2 : f32
  %18 = arith.mulf %17, %alpha : f32
  %19 = math.exp %18 : f32
  %b2 = arith.negf %19 : f32
  affine.for %i = 0 to %w {
    %im1_last, %ym2_last, %ym1_last = affine.for %j = 0 to %h iter_args(%im1 = %c0, %ym2 = %c0, %ym1 = %c0) -> (f32, f32, f32) {
      %20 = affine.load %in[%i, %j] : !in
      %21 = arith.mulf %k, %20 : f32
      %22 = arith.mulf %a2, %im1 : f32
      %23 = arith.addf %21, %22 : f32
      %24 = arith.mulf %b1, %ym1 : f32
      %25 = arith.addf %23, %24 : f32
      %26 = arith.mulf %b2, %ym2 : f32
      %27 = arith.addf %25, %26 : f32
      affine.store %27, %y1[%i, %j] : !y1
      %28 = affine.load %in[%i, %j] : !in
      %29 = affine.load %y1[%i, %j] : !y1
      affine.yield %28, %ym1, %29 : f32, f32, f32
    }
  }
  affine.for %i = 0 to %w {
    %ip2_last, %ip1_last, %yp2_last, %yp1_last = affine.for %j_up = 0 to %h iter_args(%ip2 = %c0, %ip1 = %c0, %yp2 = %c0, %yp1 = %c0) -> (f32, f32, f32, f32) {
      %j = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%j_up)[%h]
      %30 = arith.mulf %a3, %ip1 : f32
      %31 = arith.mulf %a4, %ip2 : f32
      %32 = arith.addf %30, %31 : f32
      %33 = arith.mulf %b1, %yp1 : f32
      %34 = arith.addf %32, %33 : f32
      %35 = arith.mulf %b2, %yp2 : f32
      %36 = arith.addf %34, %35 : f32
      affine.store %36, %y2[%i, %j] : !y2
      %37 = affine.load %in[%i, %j] : !in
      %38 = affine.load %y2[%i, %j] : !y2
      affine.yield %ip1, %37, %yp1, %38 : f32, f32, f32, f32
    }
  }
  affine.for %i = 0 to %w {
    affine.for %j = 0 to %h {
      %39 = affine.load %y1[%i, %j] : !y1
      %40 = affine.load %y2[%i, %j] : !y2
      %41 = arith.addf %39, %40 : f32
      affine.store %41, %out[%i, %j] : !out
    }
  }
  affine.for %j = 0 to %h {
    affine.store %c0, %tm1[] : memref<f32>
    affine.store %c0, %um1[] : memref<f32>
    affine.store %c0, %um2[] : memref<f32>
    affine.for %i = 0 to %w {
      %42 = affine.load %out[%i, %j] : !out
      %43 = arith.mulf %k, %42 : f32
      %44 = affine.load %tm1[] : memref<f32>
      %45 = arith.mulf %a2, %44 : f32
      %46 = arith.addf %43, %45 : f32
      %47 = affine.load %um1[] : memref<f32>
      %48 = arith.mulf %b1, %47 : f32
      %49 = arith.addf %46, %48 : f32
      %50 = affine.load %um2[] : memref<f32>
      %51 = arith.mulf %b2, %50 : f32
      %52 = arith.addf %49, %51 : f32
      affine.store %52, %y1[%i, %j] : !y1
      %53 = affine.load %out[%i, %j] : !out
      affine.store %53, %tm1[] : memref<f32>
      %54 = affine.load %um1[] : memref<f32>
      affine.store %54, %um2[] : memref<f32>
      %55 = affine.load %y1[%i, %j] : !y1
      affine.store %55, %um1[] : memref<f32>
    }
  }
  affine.for %j = 0 to %h {
    affine.store %c0, %tp1[] : memref<f32>
    affine.store %c0, %tp2[] : memref<f32>
    affine.store %c0, %up1[] : memref<f32>
    affine.store %c0, %up2[] : memref<f32>
    affine.for %i_up = 0 to %w {
      %i = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%i_up)[%w]
      %56 = affine.load %tp1[] : memref<f32>
      %57 = arith.mulf %a3, %56 : f32
      %58 = affine.load %tp2[] : memref<f32>
      %59 = arith.mulf %a4, %58 : f32
      %60 = arith.addf %57, %59 : f32
      %61 = affine.load %up1[] : memref<f32>
      %62 = arith.mulf %b1, %61 : f32
      %63 = arith.addf %60, %62 : f32
      %64 = affine.load %up2[] : memref<f32>
      %65 = arith.mulf %b2, %64 : f32
      %66 = arith.addf %63, %65 : f32
      affine.store %66, %y2[%i, %j] : !y2
      %67 = affine.load %tp1[] : memref<f32>
      affine.store %67, %tp2[] : memref<f32>
      %68 = affine.load %out[%i, %j] : !out
      affine.store %68, %tp1[] : memref<f32>
      %69 = affine.load %up1[] : memref<f32>
      affine.store %69, %up2[] : memref<f32>
      %70 = affine.load %y2[%i, %j] : !y2
      affine.store %70, %up1[] : memref<f32>
    }
  }
  affine.for %i = 0 to %w {
    affine.for %j = 0 to %h {
      %71 = affine.load %y1[%i, %j] : !y1
      %72 = affine.load %y2[%i, %j] : !y2
      %73 = arith.addf %71, %72 : f32
      affine.store %73, %out[%i, %j] : !out
    }
  }
  return
}
