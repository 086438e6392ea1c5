// A worst-of autocallable note on three shares: each path's payoff, with coupons and a knock-in.
//
// large: paths=260003 dates=21
// small: paths=113 dates=21
// inputs: coupon=0.02 barrier=0.7 growth=uniform(0.88,1.12) discount=uniform(0.8,1)
!growth = memref<?x?x3xf32> // paths, dates, 3
!discount = memref<?xf32> // dates
!payoff = memref<?xf32> // paths

func.func @autocallable(%paths: index, %dates: index, %coupon: f32, %barrier: f32, %growth: !growth,
    %discount: !discount, %payoff: !payoff) {
  %c1_f32 = arith.constant 1.0 : f32
  %c0_i32 = arith.constant 0 : i32
  %c0_f32 = arith.constant 0.0 : f32
  %c1_i32 = arith.constant 1 : i32
  affine.for %p = 0 to %paths {
    %a, %b, %c, %worst, %knocked, %value, %alive = affine.for %d = 0 to %dates iter_args(%a_in = %c1_f32, %b_in = %c1_f32, %c_in = %c1_f32, %worst_in = %c1_f32, %knocked_in = %c0_i32, %value_in = %c0_f32, %alive_in = %c1_i32) -> (f32, f32, f32, f32, i32, f32, i32) {
      %0 = affine.load %growth[%p, %d, 0] : !growth
      %a_2 = arith.mulf %a_in, %0 : f32
      %1 = affine.load %growth[%p, %d, 1] : !growth
      %b_2 = arith.mulf %b_in, %1 : f32
      %2 = affine.load %growth[%p, %d, 2] : !growth
      %c_2 = arith.mulf %c_in, %2 : f32
      %3 = arith.cmpf olt, %b_2, %c_2 : f32
      %4 = arith.select %3, %b_2, %c_2 : f32
      %5 = arith.cmpf olt, %a_2, %4 : f32
      %worst_2 = arith.select %5, %a_2, %4 : f32
      %6 = arith.cmpf olt, %worst_2, %barrier : f32
      %knocked_2, %value_2 = scf.if %6 -> (i32, f32) {
        scf.yield %c1_i32, %value_in : i32, f32
      } else {
        %7 = arith.cmpi ne, %alive_in, %c0_i32 : i32
        %value_3 = scf.if %7 -> (f32) {
          %8 = affine.load %discount[%d] : !discount
          %9 = arith.mulf %coupon, %8 : f32
          %value_4 = arith.addf %value_in, %9 : f32
          scf.yield %value_4 : f32
        } else {
          scf.yield %value_in : f32
        }
        scf.yield %knocked_in, %value_3 : i32, f32
      }
      %10 = arith.cmpi ne, %alive_in, %c0_i32 : i32
      %11 = arith.cmpf oge, %worst_2, %c1_f32 : f32
      %12 = arith.andi %10, %11 : i1
      %value_5, %alive_2 = scf.if %12 -> (f32, i32) {
        %13 = affine.load %discount[%d] : !discount
        %value_6 = arith.addf %value_2, %13 : f32
        scf.yield %value_6, %c0_i32 : f32, i32
      } else {
        scf.yield %value_2, %alive_in : f32, i32
      }
      affine.yield %a_2, %b_2, %c_2, %worst_2, %knocked_2, %value_5, %alive_2 : f32, f32, f32, f32, i32, f32, i32
    }
    %14 = arith.cmpi ne, %alive, %c0_i32 : i32
    %value_7 = scf.if %14 -> (f32) {
      %15 = affine.load %discount[symbol(%dates) - 1] : !discount
      %16 = arith.cmpi ne, %knocked, %c0_i32 : i32
      %17 = arith.select %16, %worst, %c1_f32 : f32
      %18 = arith.mulf %15, %17 : f32
      %value_8 = arith.addf %value, %18 : f32
      scf.yield %value_8 : f32
    } else {
      scf.yield %value : f32
    }
    affine.store %value_7, %payoff[%p] : !payoff
  }
  return
}
