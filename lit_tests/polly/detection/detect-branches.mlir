// RUN: vd-opt -p polly-detect %s | filecheck %s

// CHECK-LABEL: @guard_that_always_holds(
// CHECK-NOT:   polly.array
// CHECK:       polly.stmt @S0(i)
// CHECK-NEXT:  %b = polly.load %B "[i - 1]"
// CHECK-NEXT:  polly.store %b, %A "[i]"
// CHECK-NEXT:  }
// CHECK-NEXT:  } schedule
func.func @guard_that_always_holds(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 1 to %n {
    %inside = arith.cmpi sgt, %i, %c0 : index
    %left = scf.if %inside -> f32 {
      %b = affine.load %B[%i - 1] : memref<?xf32>
      scf.yield %b : f32
    } else {
      scf.yield %s : f32
    }
    affine.store %left, %A[%i] : memref<?xf32>
  }
  return
}

// The border and the interior are one statement each.
// CHECK-LABEL: @guard_at_the_border(
// CHECK-NOT:   polly.array
// CHECK:       polly.stmt @S0(i)
// CHECK-NEXT:  polly.store %s, %A "[i]"
// CHECK:       polly.stmt @S1(i)
// CHECK-NEXT:  polly.load %B "[i - 1]"
// CHECK-NEXT:  polly.store {{.*}} %A "[i]"
func.func @guard_at_the_border(%n: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to %n {
    %inside = arith.cmpi sgt, %i, %c0 : index
    %left = scf.if %inside -> f32 {
      %b = affine.load %B[%i - 1] : memref<?xf32>
      scf.yield %b : f32
    } else {
      scf.yield %s : f32
    }
    affine.store %left, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @guard_that_splits_the_domain(
// CHECK:       polly.array "[]"
// CHECK-COUNT-3: polly.stmt
func.func @guard_that_splits_the_domain(%n: index, %m: index, %s: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %inside = arith.cmpi sgt, %i, %m : index
    %left = scf.if %inside -> f32 {
      %b = affine.load %B[%i - 1] : memref<?xf32>
      scf.yield %b : f32
    } else {
      scf.yield %s : f32
    }
    affine.store %left, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @cheap_arms(
// CHECK-NOT:   scf.if
// CHECK:       arith.select %low, %x{{[_0-9]*}}, %y
// CHECK:       } schedule
func.func @cheap_arms(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %low = arith.cmpi slt, %a, %s : i32
    %chosen = scf.if %low -> i32 {
      %x = arith.muli %a, %s : i32
      scf.yield %x : i32
    } else {
      %y = arith.subi %a, %s : i32
      scf.yield %y : i32
    }
    affine.store %chosen, %A[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @both_arms_load_it(
// CHECK-NOT:   scf.if
// CHECK:       arith.select %low, %x{{[_0-9]*}}, %y
// CHECK:       } schedule
func.func @both_arms_load_it(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %low = arith.cmpi slt, %a, %s : i32
    %chosen = scf.if %low -> i32 {
      %x = affine.load %B[%i] : memref<?xi32>
      scf.yield %x : i32
    } else {
      %y = affine.load %B[%i] : memref<?xi32>
      scf.yield %y : i32
    }
    affine.store %chosen, %A[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @loaded_anyway(
// CHECK-NOT:   scf.if
// CHECK:       arith.select %low, %x{{[_0-9]*}}, %y
// CHECK:       } schedule
func.func @loaded_anyway(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %low = arith.cmpi slt, %a, %s : i32
    %chosen = scf.if %low -> i32 {
      %x = affine.load %A[%i] : memref<?xi32>
      scf.yield %x : i32
    } else {
      %y = arith.subi %a, %s : i32
      scf.yield %y : i32
    }
    affine.store %chosen, %A[%i] : memref<?xi32>
  }
  return
}

// The condition may be what keeps the load inside %B.
// CHECK-LABEL: @one_arm_loads_it(
// CHECK:       scf.if %low
// CHECK-NEXT:  polly.load %B
// CHECK:       } schedule
func.func @one_arm_loads_it(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %low = arith.cmpi slt, %a, %s : i32
    %chosen = scf.if %low -> i32 {
      %x = affine.load %B[%i] : memref<?xi32>
      scf.yield %x : i32
    } else {
      %y = arith.subi %a, %s : i32
      scf.yield %y : i32
    }
    affine.store %chosen, %A[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @arm_that_may_trap(
// CHECK:       scf.if %low
// CHECK-NEXT:  arith.divsi
// CHECK:       } schedule
func.func @arm_that_may_trap(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %low = arith.cmpi slt, %a, %s : i32
    %chosen = scf.if %low -> i32 {
      %x = arith.divsi %s, %a : i32
      scf.yield %x : i32
    } else {
      %y = arith.subi %a, %s : i32
      scf.yield %y : i32
    }
    affine.store %chosen, %A[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @conditional_sum(
// CHECK:       %[[NEUTRAL:[a-z0-9_]+]] = arith.constant 0 : i32
// CHECK-NEXT:  %[[TERM:[a-z0-9_]+]] = arith.select %low, %a, %[[NEUTRAL]]
// CHECK-NEXT:  %[[NEXT:[a-z0-9_]+]] = arith.addi %total, %[[TERM]]
// CHECK-NEXT:  polly.store %[[NEXT]], %T
func.func @conditional_sum(%n: index, %s: i32, %A: memref<?xi32>, %T: memref<i32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %total = affine.load %T[] : memref<i32>
    %low = arith.cmpi slt, %a, %s : i32
    %more = arith.addi %total, %a : i32
    %next = arith.select %low, %more, %total : i32
    affine.store %next, %T[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @two_conditional_terms(
// CHECK:       %[[TERMS:[a-z0-9_]+]] = arith.addi
// CHECK-NEXT:  %[[NEXT:[a-z0-9_]+]] = arith.addi %total, %[[TERMS]]
// CHECK-NEXT:  polly.store %[[NEXT]], %T
func.func @two_conditional_terms(%n: index, %s: i32, %A: memref<?xi32>, %T: memref<i32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %total = affine.load %T[] : memref<i32>
    %is_low = arith.cmpi slt, %a, %s : i32
    %first_sum = arith.addi %total, %a : i32
    %first = arith.select %is_low, %first_sum, %total : i32
    %is_unsigned_low = arith.cmpi ult, %a, %s : i32
    %second_sum = arith.addi %first, %s : i32
    %second = arith.select %is_unsigned_low, %second_sum, %first : i32
    affine.store %second, %T[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @conditional_minimum(
// CHECK:       %[[NEUTRAL:[a-z0-9_]+]] = arith.constant 2147483647
// CHECK-NEXT:  %[[TERM:[a-z0-9_]+]] = arith.select %low, %a, %[[NEUTRAL]]
// CHECK-NEXT:  %[[NEXT:[a-z0-9_]+]] = arith.minsi %total, %[[TERM]]
// CHECK-NEXT:  polly.store %[[NEXT]], %T
func.func @conditional_minimum(%n: index, %s: i32, %A: memref<?xi32>, %T: memref<i32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %total = affine.load %T[] : memref<i32>
    %low = arith.cmpi slt, %a, %s : i32
    %more = arith.minsi %a, %total : i32
    %next = arith.select %low, %more, %total : i32
    affine.store %next, %T[] : memref<i32>
  }
  return
}

// Adding 0.0 would change a total of -0.0.
// CHECK-LABEL: @conditional_sum_in_any_order(
// CHECK:       %[[NEUTRAL:[a-z0-9_]+]] = arith.constant -0.0
// CHECK-NEXT:  %[[TERM:[a-z0-9_]+]] = arith.select %low, %a, %[[NEUTRAL]]
// CHECK-NEXT:  %[[NEXT:[a-z0-9_]+]] = arith.addf %total, %[[TERM]]
// CHECK-NEXT:  polly.store %[[NEXT]], %T
func.func @conditional_sum_in_any_order(%n: index, %s: f32, %A: memref<?xf32>, %T: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %total = affine.load %T[] : memref<f32>
    %low = arith.cmpf olt, %a, %s : f32
    %more = arith.addf %total, %a fastmath<reassoc> : f32
    %next = arith.select %low, %more, %total : f32
    affine.store %next, %T[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @term_that_only_its_arm_may_load(
// CHECK:       %[[TERM:[a-z0-9_]+]] = scf.if %low
// CHECK-NEXT:  %b = polly.load %B
// CHECK-NEXT:  scf.yield %b
// CHECK:       arith.addi %total, %[[TERM]]
func.func @term_that_only_its_arm_may_load(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>, %T: memref<i32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xi32>
    %total = affine.load %T[] : memref<i32>
    %low = arith.cmpi slt, %a, %s : i32
    %next = scf.if %low -> i32 {
      %b = affine.load %B[%i] : memref<?xi32>
      %more = arith.addi %total, %b : i32
      scf.yield %more : i32
    } else {
      scf.yield %total : i32
    }
    affine.store %next, %T[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @ordered_sum(
// CHECK:       arith.select %low, %more, %total
// CHECK:       } schedule
func.func @ordered_sum(%n: index, %s: f32, %A: memref<?xf32>, %T: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %total = affine.load %T[] : memref<f32>
    %low = arith.cmpf olt, %a, %s : f32
    %more = arith.addf %total, %a : f32
    %next = arith.select %low, %more, %total : f32
    affine.store %next, %T[] : memref<f32>
  }
  return
}

// The identity element would be NaN.
// CHECK-LABEL: @maximum_without_nan(
// CHECK:       arith.select %low, %more, %total
// CHECK:       } schedule
func.func @maximum_without_nan(%n: index, %s: f32, %A: memref<?xf32>, %T: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %total = affine.load %T[] : memref<f32>
    %low = arith.cmpf olt, %a, %s : f32
    %more = arith.maxnumf %total, %a fastmath<nnan> : f32
    %next = arith.select %low, %more, %total : f32
    affine.store %next, %T[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @same_arm_throughout(
// CHECK:       polly.stmt @S0(i) at [0, 0]
// CHECK:       polly.store %left
// CHECK:       polly.stmt @S1(i) at [1, 0]
// CHECK:       polly.store %s
func.func @same_arm_throughout(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  %b = affine.load %B[0] : memref<?xi32>
  affine.for %i = 1 to %n {
    %product = arith.muli %b, %s : i32
    %low = arith.trunci %product : i32 to i1
    scf.if %low {
      %left = affine.load %A[%i - 1] : memref<?xi32>
      affine.store %left, %A[%i] : memref<?xi32>
    } else {
      affine.store %s, %A[%i + 1] : memref<?xi32>
    }
  }
  return
}

// CHECK-LABEL: @arm_that_changes(
// CHECK:       polly.stmt @S0(i)
// CHECK-NOT:   polly.stmt
// CHECK:       } schedule
func.func @arm_that_changes(%n: index, %s: i32, %A: memref<?xi32>, %B: memref<?xi32>) {
  affine.for %i = 1 to %n {
    %b = affine.load %B[%i] : memref<?xi32>
    %low = arith.cmpi slt, %b, %s : i32
    scf.if %low {
      %left = affine.load %A[%i - 1] : memref<?xi32>
      affine.store %left, %A[%i] : memref<?xi32>
    } else {
      affine.store %s, %A[%i + 1] : memref<?xi32>
    }
  }
  return
}
