// correlate.mlir after polly-detect, with a schedule written by hand.
func.func @correlate(%n: index, %taps: index, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  polly.scop(n = %n, taps = %taps) {
    polly.stmt @S0(i, k) at [0, 0, 0] domain "0 <= i < n and 0 <= k < taps" {
      %weight = polly.load %w "[k]" : memref<?xf32> -> f32
      %sample = polly.load %x "[i + k]" : memref<?xf32> -> f32
      %old = polly.load %y "[i]" : memref<?xf32> -> f32
      %product = arith.mulf %weight, %sample : f32
      %new = arith.addf %old, %product : f32
      polly.store %new, %y "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "block" = {S0 = "i"} tile 8 {
      polly.isolate {
        polly.band "tap" = {S0 = "k"} {
          polly.band "lane" = {S0 = "i"} vector 8 {
            polly.run @S0
          }
        }
      } else {
        polly.band "one" = {S0 = "i"} {
          polly.band "tap" = {S0 = "k"} {
            polly.run @S0
          }
        }
      }
    }
  } otherwise {
    scf.for %i = %c0 to %n step %c1 {
      scf.for %k = %c0 to %taps step %c1 {
        %at = arith.addi %i, %k : index
        %weight = memref.load %w[%k] : memref<?xf32>
        %sample = memref.load %x[%at] : memref<?xf32>
        %old = memref.load %y[%i] : memref<?xf32>
        %product = arith.mulf %weight, %sample : f32
        %new = arith.addf %old, %product : f32
        memref.store %new, %y[%i] : memref<?xf32>
      }
    }
  }
  return
}
