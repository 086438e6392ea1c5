// The par spread of each credit default swap, from its hazard rates and one discount curve.
//
// large: names=90001 dates=41
// small: names=151 dates=41
// inputs: hazard=uniform(0.002,0.08) recovery=uniform(0.2,0.6) accrual=uniform(0.24,0.26) discount=uniform(0.7,1)
!hazard = memref<?x?xf32> // names, dates
!recovery = memref<?xf32> // names
!accrual = memref<?xf32> // dates
!discount = memref<?xf32> // dates
!spread = memref<?xf32> // names

func.func @default_swaps(%names: index, %dates: index, %hazard: !hazard, %recovery: !recovery,
    %accrual: !accrual, %discount: !discount, %spread: !spread) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %n = 0 to %names {
    %premium, %protection, %alive = affine.for %d = 0 to %dates iter_args(%premium_in = %c0_f32, %protection_in = %c0_f32, %alive_in = %c1_f32) -> (f32, f32, f32) {
      %0 = affine.load %hazard[%n, %d] : !hazard
      %1 = arith.negf %0 : f32
      %2 = affine.load %accrual[%d] : !accrual
      %3 = arith.mulf %1, %2 : f32
      %4 = math.exp %3 : f32
      %next = arith.mulf %alive_in, %4 : f32
      %5 = affine.load %discount[%d] : !discount
      %6 = affine.load %accrual[%d] : !accrual
      %7 = arith.mulf %5, %6 : f32
      %8 = arith.mulf %7, %c0_5_f32 : f32
      %9 = arith.addf %alive_in, %next : f32
      %10 = arith.mulf %8, %9 : f32
      %premium_2 = arith.addf %premium_in, %10 : f32
      %11 = affine.load %discount[%d] : !discount
      %12 = arith.subf %alive_in, %next : f32
      %13 = arith.mulf %11, %12 : f32
      %protection_2 = arith.addf %protection_in, %13 : f32
      affine.yield %premium_2, %protection_2, %next : f32, f32, f32
    }
    %14 = affine.load %recovery[%n] : !recovery
    %15 = arith.subf %c1_f32, %14 : f32
    %16 = arith.mulf %15, %protection : f32
    %17 = arith.divf %16, %premium : f32
    affine.store %17, %spread[%n] : !spread
  }
  return
}
