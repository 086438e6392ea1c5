// Up-and-out calls under local volatility, by explicit finite differences backwards from expiry.
//
// large: options=61 steps=2001 nodes=301
// small: options=5 steps=41 nodes=121
// inputs: dt=0.00005 rate=0.03 ds=0.5 strike=uniform(0.1*nodes,0.3*nodes) volatility=uniform(0.15,0.35)
!strike = memref<?xf32> // options
!volatility = memref<?x?xf32> // steps, nodes
!next = memref<?xf32> // nodes
!value = memref<?x?xf32> // options, nodes

func.func @barrier_grid(%options: index, %steps: index, %nodes: index, %dt: f32, %rate: f32,
    %ds: f32, %strike: !strike, %volatility: !volatility, %next: !next, %value: !value) {
  %c0_01_f32 = arith.constant 0.01 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %o = 0 to %options {
    affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%nodes] {
      %0 = arith.index_cast %i : index to i64
      %1 = arith.sitofp %0 : i64 to f32
      %2 = arith.mulf %1, %ds : f32
      %3 = affine.load %strike[%o] : !strike
      %4 = arith.subf %2, %3 : f32
      %5 = arith.cmpf ogt, %4, %c0_01_f32 : f32
      %6 = arith.select %5, %4, %c0_01_f32 : f32
      affine.store %6, %value[%o, %i] : !value
    }
    affine.store %c0_f32, %value[%o, symbol(%nodes) - 1] : !value
    affine.for %t_up = 0 to %steps {
      %t = affine.apply affine_map<(d0)[s0] -> (s0 - 1 - d0)>(%t_up)[%steps]
      affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%nodes] {
        %7 = affine.load %volatility[%t, %i] : !volatility
        %8 = arith.index_cast %i : index to i64
        %9 = arith.sitofp %8 : i64 to f32
        %spread = arith.mulf %7, %9 : f32
        %diffusion = arith.mulf %spread, %spread : f32
        %10 = arith.index_cast %i : index to i64
        %11 = arith.sitofp %10 : i64 to f32
        %drift = arith.mulf %rate, %11 : f32
        %12 = arith.mulf %c0_5_f32, %dt : f32
        %13 = arith.subf %diffusion, %drift : f32
        %14 = arith.mulf %12, %13 : f32
        %15 = affine.load %value[%o, %i - 1] : !value
        %16 = arith.mulf %14, %15 : f32
        %17 = arith.addf %diffusion, %rate : f32
        %18 = arith.mulf %dt, %17 : f32
        %19 = arith.subf %c1_f32, %18 : f32
        %20 = affine.load %value[%o, %i] : !value
        %21 = arith.mulf %19, %20 : f32
        %22 = arith.addf %16, %21 : f32
        %23 = arith.mulf %c0_5_f32, %dt : f32
        %24 = arith.addf %diffusion, %drift : f32
        %25 = arith.mulf %23, %24 : f32
        %26 = affine.load %value[%o, %i + 1] : !value
        %27 = arith.mulf %25, %26 : f32
        %28 = arith.addf %22, %27 : f32
        affine.store %28, %next[%i] : !next
      }
      %29 = arith.mulf %rate, %dt : f32
      %30 = arith.subf %c1_f32, %29 : f32
      %31 = affine.load %value[%o, 0] : !value
      %32 = arith.mulf %31, %30 : f32
      affine.store %32, %value[%o, 0] : !value
      affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%nodes] {
        %33 = affine.load %next[%i] : !next
        affine.store %33, %value[%o, %i] : !value
      }
    }
  }
  return
}
