builtin.module attributes {vd.target = {triple = "x86_64-unknown-linux-gnu", cpu = "haswell", vector_bits = 256 : i64, vector_registers = 16 : i64, l1_bytes = 32768 : i64, l2_bytes = 262144 : i64, l3_bytes = 8388608 : i64, vector_math = "libmvec-2.36", threads = 1 : i64}, vd.remarks = ["examples/correlate.mlir:3:3: S0 vectorised i by 64"]} {
  func.func @correlate(%n: index, %taps: index, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %2 = arith.constant 0 : index
    %3 = arith.constant 1 : index
    polly.scop(n = %n, taps = %taps) {
      polly.stmt @S0(i, k) at [0, 0, 0] domain "k >= 0 and taps > k and i >= 0 and n > i" {
        %weight = polly.load %w "[k]" : memref<?xf32> -> f32
        %sample = polly.load %x "[i + k]" : memref<?xf32> -> f32
        %old = polly.load %y "[i]" : memref<?xf32> -> f32
        %product = arith.mulf %weight, %sample : f32
        %new = arith.addf %old, %product : f32
        polly.store %new, %y "[i]" : memref<?xf32>, f32
      }
    } schedule {
      polly.band "bi" = {S0 = "i"} tile 64 {
        polly.isolate {
          polly.band "ck1" = {S0 = "k"} {
            polly.band "li1" = {S0 = "i"} vector 64 {
              polly.run @S0
            }
          }
        } else {
          polly.band "ck" = {S0 = "k"} {
            polly.band "li" = {S0 = "i"} vector 64 masked {
              polly.run @S0
            }
          }
        }
      }
    } otherwise {
      scf.for %i = %0 to %n step %1 {
        scf.for %k = %2 to %taps step %3 {
          %weight_1 = memref.load %w[%k] : memref<?xf32>
          %4 = arith.addi %i, %k overflow<nsw> : index
          %sample_1 = memref.load %x[%4] : memref<?xf32>
          %old_1 = memref.load %y[%i] : memref<?xf32>
          %product_1 = arith.mulf %weight_1, %sample_1 : f32
          %new_1 = arith.addf %old_1, %product_1 : f32
          memref.store %new_1, %y[%i] : memref<?xf32>
        }
      }
    }
    func.return
  }
}
