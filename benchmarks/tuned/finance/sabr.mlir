// Hagan's SABR implied volatility for each expiry's parameters, at each strike.
//
// large: smiles=20011 strikes=41
// small: smiles=101 strikes=21
// inputs: beta=0.5 forward=uniform(0.02,0.05) expiry=uniform(0.25,10) alpha=uniform(0.02,0.06) rho=uniform(-0.5,0.2) nu=uniform(0.2,0.6) strike=uniform(0.06,0.1)
!forward = memref<?xf64> // smiles
!expiry = memref<?xf64> // smiles
!alpha = memref<?xf64> // smiles
!rho = memref<?xf64> // smiles
!nu = memref<?xf64> // smiles
!strike = memref<?xf64> // strikes
!volatility = memref<?x?xf64> // smiles, strikes

func.func @sabr(%smiles: index, %strikes: index, %beta: f64, %forward: !forward, %expiry: !expiry,
    %alpha: !alpha, %rho: !rho, %nu: !nu, %strike: !strike, %volatility: !volatility) {
  %c1_f64 = arith.constant 1.0 : f64
  %c2_f64 = arith.constant 2.0 : f64
  %c24_f64 = arith.constant 24.0 : f64
  %c4_f64 = arith.constant 4.0 : f64
  %c3_f64 = arith.constant 3.0 : f64
  %c1em08_f64 = arith.constant 1.0e-08 : f64
  %c1920_f64 = arith.constant 1920.0 : f64
  affine.for %s = 0 to %smiles {
    affine.for %k = 0 to %strikes {
      %a = affine.load %alpha[%s] : !alpha
      %r = affine.load %rho[%s] : !rho
      %v = affine.load %nu[%s] : !nu
      %rest = arith.subf %c1_f64, %beta : f64
      %0 = affine.load %forward[%s] : !forward
      %1 = affine.load %strike[%k] : !strike
      %2 = arith.divf %0, %1 : f64
      %money = math.log %2 : f64
      %3 = affine.load %forward[%s] : !forward
      %4 = affine.load %strike[%k] : !strike
      %5 = arith.mulf %3, %4 : f64
      %6 = arith.divf %rest, %c2_f64 : f64
      %level = math.powf %5, %6 : f64
      %7 = arith.divf %v, %a : f64
      %8 = arith.mulf %7, %level : f64
      %z = arith.mulf %8, %money : f64
      %9 = arith.mulf %c2_f64, %r : f64
      %10 = arith.mulf %9, %z : f64
      %11 = arith.subf %c1_f64, %10 : f64
      %12 = arith.mulf %z, %z : f64
      %13 = arith.addf %11, %12 : f64
      %14 = math.sqrt %13 : f64
      %15 = arith.addf %14, %z : f64
      %16 = arith.subf %15, %r : f64
      %17 = arith.subf %c1_f64, %r : f64
      %18 = arith.divf %16, %17 : f64
      %x = math.log %18 : f64
      %19 = arith.mulf %rest, %rest : f64
      %20 = arith.mulf %19, %money : f64
      %skew = arith.mulf %20, %money : f64
      %21 = arith.mulf %rest, %rest : f64
      %22 = arith.mulf %21, %a : f64
      %23 = arith.mulf %22, %a : f64
      %24 = arith.mulf %c24_f64, %level : f64
      %25 = arith.mulf %24, %level : f64
      %26 = arith.divf %23, %25 : f64
      %27 = arith.mulf %r, %beta : f64
      %28 = arith.mulf %27, %v : f64
      %29 = arith.mulf %28, %a : f64
      %30 = arith.mulf %c4_f64, %level : f64
      %31 = arith.divf %29, %30 : f64
      %32 = arith.addf %26, %31 : f64
      %33 = arith.mulf %c3_f64, %r : f64
      %34 = arith.mulf %33, %r : f64
      %35 = arith.subf %c2_f64, %34 : f64
      %36 = arith.mulf %35, %v : f64
      %37 = arith.mulf %36, %v : f64
      %38 = arith.divf %37, %c24_f64 : f64
      %drift = arith.addf %32, %38 : f64
      %39 = math.absf %z : f64
      %40 = arith.cmpf olt, %39, %c1em08_f64 : f64
      %41 = arith.divf %z, %x : f64
      %ratio = arith.select %40, %c1_f64, %41 : f64
      %42 = arith.mulf %a, %ratio : f64
      %43 = affine.load %expiry[%s] : !expiry
      %44 = arith.mulf %drift, %43 : f64
      %45 = arith.addf %c1_f64, %44 : f64
      %46 = arith.mulf %42, %45 : f64
      %47 = arith.divf %skew, %c24_f64 : f64
      %48 = arith.addf %c1_f64, %47 : f64
      %49 = arith.mulf %skew, %skew : f64
      %50 = arith.divf %49, %c1920_f64 : f64
      %51 = arith.addf %48, %50 : f64
      %52 = arith.mulf %level, %51 : f64
      %53 = arith.divf %46, %52 : f64
      affine.store %53, %volatility[%s, %k] : !volatility
    }
  }
  return
}
