// European calls and puts by the Black-Scholes formula.
//
// large: n=1000003
// small: n=1001
// inputs: rate=0.03 spot=uniform(70,130) strike=uniform(70,130) years=uniform(0.25,3) volatility=uniform(0.15,0.6)
!spot = memref<?xf32> // n
!strike = memref<?xf32> // n
!years = memref<?xf32> // n
!volatility = memref<?xf32> // n
!call = memref<?xf32> // n
!put = memref<?xf32> // n

func.func @black_scholes(%n: index, %rate: f32, %spot: !spot, %strike: !strike, %years: !years,
    %volatility: !volatility, %call: !call, %put: !put) {
  %c0_5 = arith.constant 0.5 : f32
  %c1 = arith.constant 1.0 : f32
  %c0_70710677 = arith.constant 0.70710677 : f32
  affine.for %i = 0 to %n {
    %sigma = affine.load %volatility[%i] : !volatility
    %0 = affine.load %years[%i] : !years
    %1 = math.sqrt %0 : f32
    %spread = arith.mulf %sigma, %1 : f32
    %2 = affine.load %spot[%i] : !spot
    %3 = affine.load %strike[%i] : !strike
    %4 = arith.divf %2, %3 : f32
    %5 = math.log %4 : f32
    %6 = arith.mulf %c0_5, %sigma : f32
    %7 = arith.mulf %6, %sigma : f32
    %8 = arith.addf %rate, %7 : f32
    %9 = affine.load %years[%i] : !years
    %10 = arith.mulf %8, %9 : f32
    %11 = arith.addf %5, %10 : f32
    %d1 = arith.divf %11, %spread : f32
    %d2 = arith.subf %d1, %spread : f32
    %12 = arith.mulf %d1, %c0_70710677 : f32
    %13 = math.erf %12 : f32
    %14 = arith.addf %c1, %13 : f32
    %n1 = arith.mulf %c0_5, %14 : f32
    %15 = arith.mulf %d2, %c0_70710677 : f32
    %16 = math.erf %15 : f32
    %17 = arith.addf %c1, %16 : f32
    %n2 = arith.mulf %c0_5, %17 : f32
    %18 = affine.load %strike[%i] : !strike
    %19 = arith.negf %rate : f32
    %20 = affine.load %years[%i] : !years
    %21 = arith.mulf %19, %20 : f32
    %22 = math.exp %21 : f32
    %present = arith.mulf %18, %22 : f32
    %23 = affine.load %spot[%i] : !spot
    %24 = arith.mulf %23, %n1 : f32
    %25 = arith.mulf %present, %n2 : f32
    %26 = arith.subf %24, %25 : f32
    affine.store %26, %call[%i] : !call
    %27 = arith.subf %c1, %n2 : f32
    %28 = arith.mulf %present, %27 : f32
    %29 = affine.load %spot[%i] : !spot
    %30 = arith.subf %c1, %n1 : f32
    %31 = arith.mulf %29, %30 : f32
    %32 = arith.subf %28, %31 : f32
    affine.store %32, %put[%i] : !put
  }
  return
}
