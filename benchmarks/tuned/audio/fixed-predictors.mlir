// A lossless audio encoder's choice of predictor: each block's absolute residuals of orders 0 to 4.
//
// large: blocks=6007 samples=1153
// small: blocks=11 samples=577
// inputs: audio=integers(-20000,20000)
!audio = memref<?x?x2xi16> // blocks, samples + 4, 2
!cost = memref<?x2x5xi32> // blocks, 2, 5

func.func @fixed_predictors(%blocks: index, %samples: index, %audio: !audio, %cost: !cost) {
  %c0_i32 = arith.constant 0 : i32
  %c2_i32 = arith.constant 2 : i32
  %c3_i32 = arith.constant 3 : i32
  %c4_i32 = arith.constant 4 : i32
  %c6_i32 = arith.constant 6 : i32
  affine.for %n = 0 to %blocks {
    affine.for %c = 0 to 2 {
      %sum0, %sum1, %sum2, %sum3, %sum4 = affine.for %t = 4 to affine_map<()[s0] -> (s0 + 4)>()[%samples] iter_args(%sum0_in = %c0_i32, %sum1_in = %c0_i32, %sum2_in = %c0_i32, %sum3_in = %c0_i32, %sum4_in = %c0_i32) -> (i32, i32, i32, i32, i32) {
        %x0 = affine.load %audio[%n, %t, %c] : !audio
        %x0_2 = arith.extsi %x0 : i16 to i32
        %x1 = affine.load %audio[%n, %t - 1, %c] : !audio
        %x1_2 = arith.extsi %x1 : i16 to i32
        %x2 = affine.load %audio[%n, %t - 2, %c] : !audio
        %x2_2 = arith.extsi %x2 : i16 to i32
        %x3 = affine.load %audio[%n, %t - 3, %c] : !audio
        %x3_2 = arith.extsi %x3 : i16 to i32
        %x4 = affine.load %audio[%n, %t - 4, %c] : !audio
        %x4_2 = arith.extsi %x4 : i16 to i32
        %0 = math.absi %x0_2 : i32
        %sum0_2 = arith.addi %sum0_in, %0 : i32
        %1 = arith.subi %x0_2, %x1_2 : i32
        %2 = math.absi %1 : i32
        %sum1_2 = arith.addi %sum1_in, %2 : i32
        %3 = arith.muli %c2_i32, %x1_2 : i32
        %4 = arith.subi %x0_2, %3 : i32
        %5 = arith.addi %4, %x2_2 : i32
        %6 = math.absi %5 : i32
        %sum2_2 = arith.addi %sum2_in, %6 : i32
        %7 = arith.muli %c3_i32, %x1_2 : i32
        %8 = arith.subi %x0_2, %7 : i32
        %9 = arith.muli %c3_i32, %x2_2 : i32
        %10 = arith.addi %8, %9 : i32
        %11 = arith.subi %10, %x3_2 : i32
        %12 = math.absi %11 : i32
        %sum3_2 = arith.addi %sum3_in, %12 : i32
        %13 = arith.muli %c4_i32, %x1_2 : i32
        %14 = arith.subi %x0_2, %13 : i32
        %15 = arith.muli %c6_i32, %x2_2 : i32
        %16 = arith.addi %14, %15 : i32
        %17 = arith.muli %c4_i32, %x3_2 : i32
        %18 = arith.subi %16, %17 : i32
        %19 = arith.addi %18, %x4_2 : i32
        %20 = math.absi %19 : i32
        %sum4_2 = arith.addi %sum4_in, %20 : i32
        affine.yield %sum0_2, %sum1_2, %sum2_2, %sum3_2, %sum4_2 : i32, i32, i32, i32, i32
      }
      affine.store %sum0, %cost[%n, %c, 0] : !cost
      affine.store %sum1, %cost[%n, %c, 1] : !cost
      affine.store %sum2, %cost[%n, %c, 2] : !cost
      affine.store %sum3, %cost[%n, %c, 3] : !cost
      affine.store %sum4, %cost[%n, %c, 4] : !cost
    }
  }
  return
}
