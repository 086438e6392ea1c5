// Schroeder's reverberator on interleaved stereo: four feedback combs, then two all-pass filters.
//
// large: frames=1440013 history=1621
// small: frames=379 history=131
// inputs: in=uniform(-1,1) delay=integers(2*history//3,history) feedback=uniform(0.7,0.85) comb=0 mixed=0 diffused=0 wet=0
!in = memref<?x2xf32> // frames, 2
!delay = memref<4xi32> // 4
!feedback = memref<4xf32> // 4
!comb = memref<4x?x2xf32> // 4, frames + history, 2
!mixed = memref<?x2xf32> // frames + 113, 2
!diffused = memref<?x2xf32> // frames + 113, 2
!wet = memref<?x2xf32> // frames + 113, 2

func.func @reverb(%frames: index, %history: index, %in: !in, %delay: !delay, %feedback: !feedback,
    %comb: !comb, %mixed: !mixed, %diffused: !diffused, %wet: !wet) {
  %c0 = arith.constant 0.0 : f32
  %c0_25 = arith.constant 0.25 : f32
  %c0_7 = arith.constant 0.7 : f32
  affine.for %n = 0 to %frames {
    affine.for %c = 0 to 2 {
      %sum = affine.for %k = 0 to 4 iter_args(%sum_in = %c0) -> (f32) {
        %0 = arith.addi %n, %history : index
        %1 = affine.load %delay[%k] : !delay
        %2 = arith.index_cast %1 : i32 to index
        %3 = arith.subi %0, %2 : index
        %echo = memref.load %comb[%k, %3, %c] : !comb
        %4 = affine.load %in[%n, %c] : !in
        %5 = affine.load %feedback[%k] : !feedback
        %6 = arith.mulf %5, %echo : f32
        %7 = arith.addf %4, %6 : f32
        affine.store %7, %comb[%k, %n + symbol(%history), %c] : !comb
        %sum_2 = arith.addf %sum_in, %echo : f32
        affine.yield %sum_2 : f32
      }
      %now = affine.apply affine_map<(d0) -> (d0 + 113)>(%n)
      %8 = arith.mulf %c0_25, %sum : f32
      affine.store %8, %mixed[%now, %c] : !mixed
      %9 = affine.load %mixed[%now - 113, %c] : !mixed
      %10 = affine.load %diffused[%now - 113, %c] : !diffused
      %11 = affine.load %mixed[%now, %c] : !mixed
      %12 = arith.subf %10, %11 : f32
      %13 = arith.mulf %c0_7, %12 : f32
      %14 = arith.addf %9, %13 : f32
      affine.store %14, %diffused[%now, %c] : !diffused
      %15 = affine.load %diffused[%now - 37, %c] : !diffused
      %16 = affine.load %wet[%now - 37, %c] : !wet
      %17 = affine.load %diffused[%now, %c] : !diffused
      %18 = arith.subf %16, %17 : f32
      %19 = arith.mulf %c0_7, %18 : f32
      %20 = arith.addf %15, %19 : f32
      affine.store %20, %wet[%now, %c] : !wet
    }
  }
  return
}
