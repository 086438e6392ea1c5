// Squeeze and excitation on int8 maps, channels last: each channel is gated by the channels' means.
//
// large: batch=127 pixels=3025 channels=120 hidden=30
// small: batch=2 pixels=121 channels=40 hidden=10
// inputs: x=integers(-60,128) down=uniform(-0.02,0.02) up=uniform(-1,1)
!x = memref<?x?x?xi8> // batch, pixels, channels
!down = memref<?x?xf32> // hidden, channels
!up = memref<?x?xf32> // channels, hidden
!total = memref<?xi32> // channels
!code = memref<?xf32> // hidden
!gate = memref<?xi16> // channels
!y = memref<?x?x?xi8> // batch, pixels, channels

func.func @squeeze_excite(%batch: index, %pixels: index, %channels: index, %hidden: index, %x: !x,
    %down: !down, %up: !up, %total: !total, %code: !code, %gate: !gate, %y: !y) {
  %c0_i32 = arith.constant 0 : i32
  %c0_f32 = arith.constant 0.0 : f32
  %c3_f32 = arith.constant 3.0 : f32
  %c6_f32 = arith.constant 6.0 : f32
  %c256_f32 = arith.constant 256.0 : f32
  %c128_i32 = arith.constant 128 : i32
  %c8_i32 = arith.constant 8 : i32
  affine.for %n = 0 to %batch {
    affine.for %c = 0 to %channels {
      affine.store %c0_i32, %total[%c] : !total
    }
    affine.for %p = 0 to %pixels {
      affine.for %c = 0 to %channels {
        %0 = affine.load %x[%n, %p, %c] : !x
        %1 = affine.load %total[%c] : !total
        %2 = arith.extsi %0 : i8 to i32
        %3 = arith.addi %1, %2 : i32
        affine.store %3, %total[%c] : !total
      }
    }
    affine.for %h = 0 to %hidden {
      %sum = affine.for %c = 0 to %channels iter_args(%sum_in = %c0_f32) -> (f32) {
        %4 = affine.load %down[%h, %c] : !down
        %5 = affine.load %total[%c] : !total
        %6 = arith.sitofp %5 : i32 to f32
        %7 = arith.mulf %4, %6 : f32
        %sum_2 = arith.addf %sum_in, %7 : f32
        affine.yield %sum_2 : f32
      }
      %8 = arith.index_cast %pixels : index to i64
      %9 = arith.sitofp %8 : i64 to f32
      %10 = arith.divf %sum, %9 : f32
      %11 = arith.cmpf ogt, %10, %c0_f32 : f32
      %12 = arith.select %11, %10, %c0_f32 : f32
      affine.store %12, %code[%h] : !code
    }
    affine.for %c = 0 to %channels {
      %sum_3 = affine.for %h = 0 to %hidden iter_args(%sum_in_2 = %c3_f32) -> (f32) {
        %13 = affine.load %up[%c, %h] : !up
        %14 = affine.load %code[%h] : !code
        %15 = arith.mulf %13, %14 : f32
        %sum_4 = arith.addf %sum_in_2, %15 : f32
        affine.yield %sum_4 : f32
      }
      %16 = arith.cmpf ogt, %sum_3, %c0_f32 : f32
      %17 = arith.select %16, %sum_3, %c0_f32 : f32
      %18 = arith.cmpf olt, %17, %c6_f32 : f32
      %19 = arith.select %18, %17, %c6_f32 : f32
      %20 = arith.divf %c256_f32, %c6_f32 : f32
      %21 = arith.mulf %19, %20 : f32
      %22 = arith.fptosi %21 : f32 to i32
      %23 = arith.trunci %22 : i32 to i16
      affine.store %23, %gate[%c] : !gate
    }
    affine.for %p = 0 to %pixels {
      affine.for %c = 0 to %channels {
        %24 = affine.load %x[%n, %p, %c] : !x
        %25 = affine.load %gate[%c] : !gate
        %26 = arith.extsi %24 : i8 to i32
        %27 = arith.extsi %25 : i16 to i32
        %28 = arith.muli %26, %27 : i32
        %29 = arith.addi %28, %c128_i32 : i32
        %30 = arith.shrsi %29, %c8_i32 : i32
        %31 = arith.trunci %30 : i32 to i8
        affine.store %31, %y[%n, %p, %c] : !y
      }
    }
  }
  return
}
