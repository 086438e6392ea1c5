// Soft demapping of 16-QAM: each bit's max-log likelihood ratio in int8, from interleaved I/Q.
//
// large: symbols=600011
// small: symbols=2401
// inputs: gain=20.0 received=uniform(-1.3,1.3) point=uniform(-1,1)
!received = memref<?x2xf32> // symbols, 2
!point = memref<16x2xf32> // 16, 2
!distance = memref<16xf32> // 16
!ratio = memref<?x4xi8> // symbols, 4

func.func @qam_demap(%symbols: index, %gain: f32, %received: !received, %point: !point,
    %distance: !distance, %ratio: !ratio) {
  %c1e30_f32 = arith.constant 1.0e+30 : f32
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %cm127_f32 = arith.constant -127.0 : f32
  %c127_f32 = arith.constant 127.0 : f32
  affine.for %s = 0 to %symbols {
    affine.for %p = 0 to 16 {
      %0 = affine.load %received[%s, 0] : !received
      %1 = affine.load %point[%p, 0] : !point
      %di = arith.subf %0, %1 : f32
      %2 = affine.load %received[%s, 1] : !received
      %3 = affine.load %point[%p, 1] : !point
      %dq = arith.subf %2, %3 : f32
      %4 = arith.mulf %di, %di : f32
      %5 = arith.mulf %dq, %dq : f32
      %6 = arith.addf %4, %5 : f32
      affine.store %6, %distance[%p] : !distance
    }
    affine.for %bit = 0 to 4 {
      %one, %zero = affine.for %p = 0 to 16 iter_args(%one_in = %c1e30_f32, %zero_in = %c1e30_f32) -> (f32, f32) {
        %7 = arith.shrsi %p, %bit : index
        %8 = arith.andi %7, %c1 : index
        %9 = arith.cmpi ne, %8, %c0 : index
        %one_2, %zero_2 = scf.if %9 -> (f32, f32) {
          %10 = affine.load %distance[%p] : !distance
          %11 = arith.cmpf olt, %one_in, %10 : f32
          %one_3 = arith.select %11, %one_in, %10 : f32
          scf.yield %one_3, %zero_in : f32, f32
        } else {
          %12 = affine.load %distance[%p] : !distance
          %13 = arith.cmpf olt, %zero_in, %12 : f32
          %zero_3 = arith.select %13, %zero_in, %12 : f32
          scf.yield %one_in, %zero_3 : f32, f32
        }
        affine.yield %one_2, %zero_2 : f32, f32
      }
      %14 = arith.subf %one, %zero : f32
      %15 = arith.mulf %gain, %14 : f32
      %16 = arith.cmpf ogt, %15, %cm127_f32 : f32
      %17 = arith.select %16, %15, %cm127_f32 : f32
      %18 = arith.cmpf olt, %17, %c127_f32 : f32
      %19 = arith.select %18, %17, %c127_f32 : f32
      %20 = arith.fptosi %19 : f32 to i32
      %21 = arith.trunci %20 : i32 to i8
      affine.store %21, %ratio[%s, %bit] : !ratio
    }
  }
  return
}
