// RUN: vd-opt %s | vd-opt --print-op-generic | vd-opt | filecheck %s

// CHECK-LABEL: @scop(
// CHECK-NEXT:  polly.scop(n = %n) assume "n <= 127" {
// CHECK-NEXT:  %panel = polly.array "[8]" : memref<8xf32>
// CHECK-NEXT:  polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < n" {
// CHECK-NEXT:  %b = polly.load %B "[j, 0]" : memref<?x?xf32> -> f32
// CHECK-NEXT:  %p = polly.staged %b in %panel "[j - 8t]" by @P : memref<8xf32>
// CHECK-NEXT:  polly.store %p, %A "[i, j]" : memref<?x?xf32>, f32
// CHECK:       polly.stmt @P(j) domain "0 <= j < n and 8t <= j < 8t + 8" {
// CHECK:       } schedule {
// CHECK-NEXT:  polly.band "t" = {S = "j"} tile 8 {
// CHECK-NEXT:  polly.extension @P {
// CHECK:       } then {
// CHECK:       } otherwise {
// CHECK-NEXT:  "test.op"
func.func @scop(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  polly.scop(n = %n) assume "n <= 127" {
    %panel = polly.array "[8]" : memref<8xf32>
    polly.stmt @S(i, j) at [0, 0, 0] domain "0 <= i < n and 0 <= j < n" {
      %b = polly.load %B "[j, 0]" : memref<?x?xf32> -> f32
      %p = polly.staged %b in %panel "[j - 8t]" by @P : memref<8xf32>
      polly.store %p, %A "[i, j]" : memref<?x?xf32>, f32
    }
    polly.stmt @P(j) domain "0 <= j < n and 8t <= j < 8t + 8" {
      %b = polly.load %B "[j, 0]" : memref<?x?xf32> -> f32
      polly.store %b, %panel "[j - 8t]" : memref<8xf32>, f32
    }
  } schedule {
    polly.band "t" = {S = "j"} tile 8 {
      polly.extension @P {
        polly.band "p" = {P = "j"} {
          polly.run @P
        }
      } then {
        polly.band "c" = {S = "i"} {
          polly.band "d" = {S = "j"} {
            polly.run @S
          }
        }
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @schedule_nodes(
// CHECK:       polly.filter {S = "i >= 5"} {
// CHECK-NEXT:  polly.band "t" = {S = "i"} tile 64 parallel {
// CHECK-NEXT:  polly.isolate {
// CHECK-NEXT:  polly.band "b" = {S = "i"} tile 4 {
// CHECK-NEXT:  polly.band "l" = {S = "i"} vector 4 masked {
// CHECK-NEXT:  polly.run @S
// CHECK:       } else {
// CHECK-NEXT:  polly.band "c" = {S = "i"} unroll 2 {
func.func @schedule_nodes(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.filter {S = "i >= 5"} {
      polly.band "t" = {S = "i"} tile 64 parallel {
        polly.isolate {
          polly.band "b" = {S = "i"} tile 4 {
            polly.band "l" = {S = "i"} vector 4 masked {
              polly.run @S
            }
          }
        } else {
          polly.band "c" = {S = "i"} unroll 2 {
            polly.run @S
          }
        }
      }
    }
  } otherwise {
    "test.op"() : () -> ()
  }
  return
}

// CHECK-LABEL: @copy(
// CHECK-NEXT:  polly.code {
// CHECK-NEXT:  polly.stmt @S(i) domain "true" {
// CHECK-NEXT:  %x = polly.index "2i"
// CHECK-NEXT:  %a = polly.load %A "[_, i]"(%x) : memref<?x?xf32> -> f32
// CHECK-NEXT:  polly.store %a, %A "[i, i]" via %P "[i]" : memref<?xf32> : memref<?x?xf32>, f32
// CHECK:       polly.copy @S(i = %i) lanes 4 (i: 1) mask %mask unroll 2 (i: -4) staged [@P] apart [0, 1]
func.func @copy(%i: index, %mask: vector<4xi1>, %A: memref<?x?xf32>, %P: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.index "2i"
      %a = polly.load %A "[_, i]"(%x) : memref<?x?xf32> -> f32
      polly.store %a, %A "[i, i]" via %P "[i]" : memref<?xf32> : memref<?x?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1) mask %mask unroll 2 (i: -4) staged [@P] apart [0, 1]
  }
  return
}

// CHECK-LABEL: @parallel(
// CHECK-NEXT:  polly.parallel %n to %n work %n {
// CHECK-NEXT:  ^bb0(%first: index, %stop: index):
func.func @parallel(%n: index) {
  polly.parallel %n to %n work %n {
  ^bb0(%first: index, %stop: index):
    "test.op"(%first, %stop) : (index, index) -> ()
  }
  return
}

// CHECK-LABEL: @strided(
// CHECK-NEXT:  %v = polly.strided_load %A[%i, %i] stride [1, -2] mask %mask : vector<4xi1> : memref<?x?xf32> -> vector<4xf32>
// CHECK-NEXT:  polly.strided_store %v, %A[%i, %i] stride [1, -2] mask %mask : vector<4xi1> : memref<?x?xf32>, vector<4xf32>
func.func @strided(%i: index, %A: memref<?x?xf32>, %mask: vector<4xi1>) {
  %v = polly.strided_load %A[%i, %i] stride [1, -2] mask %mask : vector<4xi1> : memref<?x?xf32> -> vector<4xf32>
  polly.strided_store %v, %A[%i, %i] stride [1, -2] mask %mask : vector<4xi1> : memref<?x?xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: @band_marks(
// CHECK:       polly.band "t" = {S = "i"} tile 64 parallel guarded {
// CHECK-NEXT:  polly.band "b" = {S = "i"} tile 4 floating aligned prefetch {
func.func @band_marks(%n: index, %s: f32, %A: memref<?xf32>) {
  polly.scop(n = %n) {
    polly.stmt @S(i) at [0, 0] domain "0 <= i < n" {
      polly.store %s, %A "[i]" : memref<?xf32>, f32
    }
  } schedule {
    polly.band "t" = {S = "i"} tile 64 parallel guarded {
      polly.band "b" = {S = "i"} tile 4 floating aligned prefetch {
        polly.band "l" = {S = "i"} vector 4 {
          polly.run @S
        }
      }
    }
  } otherwise {
  }
  return
}
