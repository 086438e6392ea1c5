// RUN: vd-opt -p 'polly-expand-copies' %s | filecheck %s

// CHECK-LABEL: @stride_1(
// CHECK-NEXT:  %a = vector.load %A[%i] : memref<?xf32>, vector<4xf32>
// CHECK-NEXT:  %b = arith.mulf %a, %a : vector<4xf32>
// CHECK-NEXT:  vector.store %b, %B[%i]
func.func @stride_1(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %b = arith.mulf %a, %a : f32
      polly.store %b, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @stride_0(
// CHECK:       %a = memref.load %A
// CHECK-NEXT:  %[[ALL:[a-z0-9_]+]] = vector.broadcast %a
// CHECK-NEXT:  vector.store %[[ALL]], %B[%i]
func.func @stride_0(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[7]" : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @stride_minus_1(
// CHECK:       %[[BACK:[a-z0-9_]+]] = arith.constant -3
// CHECK-NEXT:  %[[LAST:[a-z0-9_]+]] = arith.addi %{{[a-z0-9_]+}}, %[[BACK]]
// CHECK-NEXT:  %[[ROW:[a-z0-9_]+]] = vector.load %A[%[[LAST]]]
// CHECK-NEXT:  %a = vector.shuffle %[[ROW]], %[[ROW]] [3, 2, 1, 0]
// CHECK:       %[[TURNED:[a-z0-9_]+]] = vector.shuffle %a, %a [3, 2, 1, 0]
// CHECK-NEXT:  vector.store %[[TURNED]], %B
func.func @stride_minus_1(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[9 - i]" : memref<?xf32> -> f32
      polly.store %a, %B "[-i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @other_strides(
// CHECK:       %[[X:[a-z0-9_]+]] = memref.load %A
// CHECK:       %[[Y:[a-z0-9_]+]] = memref.load %A
// CHECK-NEXT:  %a = vector.from_elements %[[X]], %[[Y]]
// CHECK:       %[[FIRST:[a-z0-9_]+]] = vector.extract %a[0]
// CHECK-NEXT:  memref.store %[[FIRST]], %B
// CHECK-NEXT:  %[[SECOND:[a-z0-9_]+]] = vector.extract %a[1]
// CHECK:       memref.store %[[SECOND]], %B
func.func @other_strides(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[5i]" : memref<?xf32> -> f32
      polly.store %a, %B "[7i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 2 (i: 1)
  }
  return
}

// CHECK-LABEL: @store_at_stride_0(
// CHECK:       %[[LAST:[a-z0-9_]+]] = vector.extract %a[1]
// CHECK-NEXT:  arith.constant 0 : index
// CHECK-NEXT:  memref.store %[[LAST]], %B
// CHECK-NEXT:  return
func.func @store_at_stride_0(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      polly.store %a, %B "[0]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 2 (i: 1)
  }
  return
}

// CHECK-LABEL: @uniform_value(
// CHECK-NEXT:  %t = arith.negf %s : f32
// CHECK-NEXT:  %[[ALL:[a-z0-9_]+]] = vector.broadcast %t
// CHECK-NEXT:  vector.store %[[ALL]], %A[%i]
func.func @uniform_value(%i: index, %s: f32, %A: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %t = arith.negf %s : f32
      polly.store %t, %A "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @iterator_as_a_vector(
// CHECK:       %[[FIRST:[a-z0-9_]+]] = vector.broadcast
// CHECK-NEXT:  %[[STEPS:[a-z0-9_]+]] = arith.constant dense<[0, 3, 6, 9]>
// CHECK-NEXT:  %[[ALL:[a-z0-9_]+]] = arith.addi %[[FIRST]], %[[STEPS]]
// CHECK-NEXT:  vector.store %[[ALL]], %A[%i]
func.func @iterator_as_a_vector(%i: index, %A: memref<?xindex>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %x = polly.index "3i"
      polly.store %x, %A "[i]" : memref<?xindex>, index
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @mixed_widths_and_math(
// CHECK:       arith.sitofp %a : vector<4xi8> to vector<4xf64>
// CHECK-NEXT:  math.exp %x : vector<4xf64>
// CHECK-NEXT:  arith.cmpf olt, %x, %y : vector<4xf64>
// CHECK-NEXT:  arith.select %less, %x, %y : vector<4xi1>, vector<4xf64>
func.func @mixed_widths_and_math(%i: index, %A: memref<?xi8>, %B: memref<?xf64>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi8> -> i8
      %x = arith.sitofp %a : i8 to f64
      %y = math.exp %x : f64
      %less = arith.cmpf olt, %x, %y : f64
      %z = arith.select %less, %x, %y : f64
      polly.store %z, %B "[i]" : memref<?xf64>, f64
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @gather_and_scatter(
// CHECK:       %a = vector.gather %A[%{{[a-z0-9_]+}}] [%at]
// CHECK:       vector.scatter %B[%{{[a-z0-9_]+}}] [%at], %{{[a-z0-9_]+}}, %a
func.func @gather_and_scatter(%i: index, %I: memref<?xindex>, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %at = polly.load %I "[i]" : memref<?xindex> -> index
      %a = polly.load %A "[_]"(%at) : memref<?xf32> -> f32
      polly.store %a, %B "[_]"(%at) : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// An inactive lane divides by 1.
// CHECK-LABEL: @masked_tail(
// CHECK:       %a = vector.maskedload %A[%i], %mask
// CHECK-NEXT:  %[[ONE:[a-z0-9_]+]] = arith.constant dense<1>
// CHECK-NEXT:  %[[DIVIDEND:.*]] = arith.select %mask, %a,
// CHECK-NEXT:  %[[DIVISOR:[a-z0-9_]+]] = arith.select %mask, %a, %[[ONE]]
// CHECK-NEXT:  %q = arith.divsi %[[DIVIDEND]], %[[DIVISOR]]
// CHECK-NEXT:  vector.maskedstore %B[%i], %mask, %q
func.func @masked_tail(%i: index, %mask: vector<4xi1>, %A: memref<?xi32>, %B: memref<?xi32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xi32> -> i32
      %q = arith.divsi %a, %a : i32
      polly.store %q, %B "[i]" : memref<?xi32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1) mask %mask
  }
  return
}

// Nothing is loaded unless some lane needs it, and the store is masked, not blended.
// CHECK-LABEL: @condition_on_lanes(
// CHECK:       %[[ANY:[a-z0-9_]+]] = vector.reduction <or>, %above
// CHECK:       scf.if %[[ANY]]
// CHECK-NEXT:  memref.load %A
// CHECK-NOT:   load
// CHECK:       vector.maskedstore %B[%i], %above
func.func @condition_on_lanes(%i: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %above = arith.cmpf ogt, %a, %s : f32
      scf.if %above {
        %b = polly.load %A "[0]" : memref<?xf32> -> f32
        polly.store %b, %B "[i]" : memref<?xf32>, f32
      }
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// An inactive lane must not send `log` to its slow path. `exp` has none for small numbers.
// CHECK-LABEL: @inactive_lanes_get_common_argument(
// CHECK:       %[[ONE:[a-z0-9_]+]] = arith.constant dense<1.{{.*}}> : vector<4xf32>
// CHECK-NEXT:  %[[SAFE:[a-z0-9_]+]] = arith.select %above, %a, %[[ONE]]
// CHECK-NEXT:  %b = math.log %[[SAFE]]
// CHECK-NEXT:  math.exp %b
func.func @inactive_lanes_get_common_argument(%i: index, %s: f32, %A: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %above = arith.cmpf ogt, %a, %s : f32
      scf.if %above {
        %b = math.log %a : f32
        %c = math.exp %b : f32
        polly.store %c, %A "[i]" : memref<?xf32>, f32
      }
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @uniform_condition(
// CHECK-NEXT:  scf.if %c {
// CHECK-NEXT:  vector.load
// CHECK-NEXT:  vector.store
func.func @uniform_condition(%i: index, %c: i1, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      scf.if %c {
        %a = polly.load %A "[i]" : memref<?xf32> -> f32
        polly.store %a, %B "[i]" : memref<?xf32>, f32
      }
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// Each lane is extracted once, though two ops use it, and the vector is assembled once.
// CHECK-LABEL: @no_vector_holds_the_type(
// CHECK:       %[[X:[a-z0-9_]+]] = vector.extract %a[0]
// CHECK-NEXT:  vector.broadcast %[[X]]
// CHECK-NEXT:  %[[Y:[a-z0-9_]+]] = vector.extract %a[1]
// CHECK-NEXT:  vector.broadcast %[[Y]]
// CHECK-NEXT:  vector.broadcast %[[X]]
// CHECK-NEXT:  vector.broadcast %[[Y]]
// CHECK:       %[[FIRST:[a-z0-9_]+]] = vector.reduction <mul>
// CHECK-NEXT:  %[[SECOND:[a-z0-9_]+]] = vector.reduction <mul>
// CHECK-NEXT:  %[[BOTH:[a-z0-9_]+]] = vector.from_elements %[[FIRST]], %[[SECOND]]
// CHECK-NEXT:  vector.store %[[BOTH]], %B[%i]
func.func @no_vector_holds_the_type(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[i]" : memref<?xf32> -> f32
      %pair = vector.broadcast %a : f32 to vector<2xf32>
      %other = vector.broadcast %a : f32 to vector<2xf32>
      %sum = arith.addf %pair, %other : vector<2xf32>
      %b = vector.reduction <mul>, %sum : vector<2xf32> into f32
      polly.store %b, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 2 (i: 1)
  }
  return
}

// CHECK-LABEL: @reduction(
// CHECK:       %[[LANES:[a-z0-9_]+]] = vector.reduction <add>, %a
// CHECK-NEXT:  %[[BEFORE:[a-z0-9_]+]] = memref.load %sum[]
// CHECK-NEXT:  %[[AFTER:[a-z0-9_]+]] = arith.addi %[[BEFORE]], %[[LANES]]
// CHECK-NEXT:  memref.store %[[AFTER]], %sum[]
func.func @reduction(%i: index, %A: memref<?xi32>, %sum: memref<i32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %s = polly.load %sum "[]" : memref<i32> -> i32
      %a = polly.load %A "[i]" : memref<?xi32> -> i32
      %next = arith.addi %s, %a : i32
      polly.store %next, %sum "[]" : memref<i32>, i32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// The new relation decides the stride.
// CHECK-LABEL: @changed_relation(
// CHECK-NEXT:  %a = vector.load %P[%i]
// CHECK-NEXT:  vector.store %a, %B[%i]
func.func @changed_relation(%i: index, %A: memref<?xf32>, %B: memref<?xf32>, %P: memref<8xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %a = polly.load %A "[100i]" via %P "[i]" : memref<8xf32> : memref<?xf32> -> f32
      polly.store %a, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}

// CHECK-LABEL: @interleaved(
// CHECK:       vector.load %A
// CHECK:       %re = vector.shuffle {{.*}} [0, 2, 4, 6]
// CHECK-NEXT:  %im = vector.shuffle {{.*}} [1, 3, 5, 7]
func.func @interleaved(%i: index, %A: memref<?xf32>, %B: memref<?xf32>) {
  polly.code {
    polly.stmt @S(i) domain "true" {
      %re = polly.load %A "[2i]" : memref<?xf32> -> f32
      %im = polly.load %A "[2i + 1]" : memref<?xf32> -> f32
      %sum = arith.addf %re, %im : f32
      polly.store %sum, %B "[i]" : memref<?xf32>, f32
    }
    polly.copy @S(i = %i) lanes 4 (i: 1)
  }
  return
}
