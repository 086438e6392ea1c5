// RUN: vd-opt -p polly-codegen %s | filecheck %s
// RUN: sed 's/vd.device = "cuda"//' %s | vd-opt -p polly-codegen | filecheck %s --check-prefix=CPU

// A test of the thread's id takes 32 bits, once the part that all threads share is clamped.
// CHECK:      gpu.launch
// CHECK:        %[[LOWEST:.*]] = arith.constant -1073741824 : index
// CHECK-NEXT:   %[[RAISED:.*]] = arith.maxsi %{{.*}}, %[[LOWEST]]
// CHECK-NEXT:   %[[HIGHEST:.*]] = arith.constant 1073741824 : index
// CHECK-NEXT:   %[[CLAMPED:.*]] = arith.minsi %[[RAISED]], %[[HIGHEST]]
// CHECK-NEXT:   arith.index_cast %[[CLAMPED]] : index to i32
// CHECK:        arith.index_cast %thread_x : index to i32
// CHECK:        arith.cmpi sge, %{{.*}}, %{{.*}} : i32
// CPU-NOT:    i32
module attributes {vd.device = "cuda"} {
  func.func @clear(%A: memref<?xf32>, %n: index) {
    polly.scop(n = %n) {
      polly.stmt @S0(i) at [0, 0] domain "0 <= i < n" {
        %zero = arith.constant 0.0 : f32
        polly.store %zero, %A "[i]" : memref<?xf32>, f32
      }
    } schedule {
      polly.launch threads 128 {
        polly.band "row" = {S0 = "i"} threads 128 {
          polly.run @S0
        }
      }
    } otherwise {
    }
    return
  }
}
