// Sunlight through layers of cloud by the adding method: albedos upwards, then fluxes downwards.
//
// large: columns=1201 bands=14 layers=61
// small: columns=5 bands=7 layers=37
// inputs: reflectance=uniform(0,0.08) transmittance=uniform(0.85,0.92) ground=uniform(0.05,0.8) up=0 down=0
!reflectance = memref<?x?x?xf64> // columns, layers, bands
!transmittance = memref<?x?x?xf64> // columns, layers, bands
!ground = memref<?x?xf64> // columns, bands
!sunlight = memref<?xf64> // bands
!albedo = memref<?xf64> // layers + 1
!up = memref<?x?xf64> // columns, layers + 1
!down = memref<?x?xf64> // columns, layers + 1

func.func @two_stream(%columns: index, %bands: index, %layers: index, %reflectance: !reflectance,
    %transmittance: !transmittance, %ground: !ground, %sunlight: !sunlight, %albedo: !albedo,
    %up: !up, %down: !down) {
  %c1 = arith.constant 1.0 : f64
  affine.for %c = 0 to %columns {
    affine.for %b = 0 to %bands {
      %0 = affine.load %ground[%c, %b] : !ground
      affine.store %0, %albedo[symbol(%layers)] : !albedo
      affine.for %k_up = 0 to %layers {
        %k = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%k_up)[%layers]
        %r = affine.load %reflectance[%c, %k, %b] : !reflectance
        %t = affine.load %transmittance[%c, %k, %b] : !transmittance
        %1 = arith.mulf %t, %t : f64
        %2 = affine.load %albedo[%k + 1] : !albedo
        %3 = arith.mulf %1, %2 : f64
        %4 = affine.load %albedo[%k + 1] : !albedo
        %5 = arith.mulf %r, %4 : f64
        %6 = arith.subf %c1, %5 : f64
        %7 = arith.divf %3, %6 : f64
        %8 = arith.addf %r, %7 : f64
        affine.store %8, %albedo[%k] : !albedo
      }
      %flux = affine.load %sunlight[%b] : !sunlight
      %9 = affine.load %down[%c, 0] : !down
      %10 = arith.addf %9, %flux : f64
      affine.store %10, %down[%c, 0] : !down
      %11 = affine.load %albedo[0] : !albedo
      %12 = arith.mulf %flux, %11 : f64
      %13 = affine.load %up[%c, 0] : !up
      %14 = arith.addf %13, %12 : f64
      affine.store %14, %up[%c, 0] : !up
      %flux_2 = affine.for %k = 0 to %layers iter_args(%flux_in = %flux) -> (f64) {
        %15 = affine.load %transmittance[%c, %k, %b] : !transmittance
        %16 = affine.load %reflectance[%c, %k, %b] : !reflectance
        %17 = affine.load %albedo[%k + 1] : !albedo
        %18 = arith.mulf %16, %17 : f64
        %19 = arith.subf %c1, %18 : f64
        %20 = arith.divf %15, %19 : f64
        %flux_3 = arith.mulf %flux_in, %20 : f64
        %21 = affine.load %down[%c, %k + 1] : !down
        %22 = arith.addf %21, %flux_3 : f64
        affine.store %22, %down[%c, %k + 1] : !down
        %23 = affine.load %albedo[%k + 1] : !albedo
        %24 = arith.mulf %flux_3, %23 : f64
        %25 = affine.load %up[%c, %k + 1] : !up
        %26 = arith.addf %25, %24 : f64
        affine.store %26, %up[%c, %k + 1] : !up
        affine.yield %flux_3 : f64
      }
    }
  }
  return
}
