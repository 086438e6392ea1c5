// RUN: vd-opt -p polly-detect %s | filecheck %s

#start = affine_map<(t) -> (t)>
#stop = affine_map<(t) -> (t + 16)>

// CHECK-LABEL: @offsets_are_untiled
// CHECK:         polly.stmt @S0([[I:[a-z0-9]+]]) at {{.*}} domain "0 <= [[I]] <= 63"
// CHECK-NEXT:      polly.store %x, %A "[[[I]]]"
func.func @offsets_are_untiled(%A: memref<?xf32>, %x: f32) {
  affine.for %t = 0 to 64 step 4 {
    affine.for %p = 0 to 4 {
      affine.store %x, %A[%t + %p] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @last_tile_stays_full
// CHECK:         polly.stmt @S0({{[a-z0-9]+}}) at {{.*}} domain "{{.*}}floor({{.*}}n)/16)
func.func @last_tile_stays_full(%A: memref<?xf32>, %n: index, %x: f32) {
  affine.for %t = 0 to %n step 16 {
    affine.for %i = #start(%t) to #stop(%t) {
      affine.store %x, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @tile_number_is_used
// CHECK:         polly.stmt @S0({{[a-z0-9]+}}, {{[a-z0-9]+}}) at
func.func @tile_number_is_used(%A: memref<?xf32>, %S: memref<?xf32>, %n: index) {
  affine.for %t = 0 to %n step 16 {
    affine.for %p = 0 to 16 {
      %scale = affine.load %S[%t floordiv 16] : memref<?xf32>
      affine.store %scale, %A[%t + %p] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @tiles_overlap
// CHECK:         polly.stmt @S0({{[a-z0-9]+}}, {{[a-z0-9]+}}) at
func.func @tiles_overlap(%A: memref<?xf32>, %n: index, %x: f32) {
  affine.for %t = 0 to %n step 15 {
    affine.for %i = #start(%t) to #stop(%t) {
      affine.store %x, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @dependence_needs_tiles
// CHECK:         polly.stmt @S0({{[a-z0-9]+}}, {{[a-z0-9]+}}, {{[a-z0-9]+}}) at
func.func @dependence_needs_tiles(%A: memref<?x?xf32>, %n: index) {
  affine.for %t = 0 to 64 step 16 {
    affine.for %i = 0 to %n {
      affine.for %j = #start(%t) to #stop(%t) {
        %x = affine.load %A[%i, %j + 1] : memref<?x?xf32>
        affine.store %x, %A[%i + 1, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// The remainder's copy reads what the store after it wrote, so it cannot join the full tiles.
// CHECK-LABEL: @remainder_depends_on_its_neighbour
// CHECK:         polly.stmt @S0({{[a-z0-9]+}}) at
// CHECK:         polly.stmt @S1
// CHECK:         polly.stmt @S2
func.func @remainder_depends_on_its_neighbour(%A: memref<?xf32>, %B: memref<?xf32>, %x: f32) {
  affine.for %t = 0 to 64 step 16 {
    affine.for %i = #start(%t) to #stop(%t) {
      %a = affine.load %A[%i] : memref<?xf32>
      affine.store %a, %B[%i] : memref<?xf32>
    }
  }
  affine.for %i = 64 to 79 {
    %a = affine.load %A[%i] : memref<?xf32>
    affine.store %a, %B[%i] : memref<?xf32>
    affine.store %x, %A[%i + 1] : memref<?xf32>
  }
  return
}
