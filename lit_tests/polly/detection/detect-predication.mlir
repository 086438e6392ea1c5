// RUN: vd-opt -p polly-detect --split-input-file %s | filecheck %s
// RUN: vd-opt -p 'vd-set-target{cpu=znver3 threads=1},polly-detect,polly-schedule{floor=false},polly-codegen,polly-expand-copies' --split-input-file %s | filecheck %s --check-prefix=CODE

// The sum is stored in every instance, so that each lane can have a copy.
// CHECK-LABEL: @ordered_sum(
// CHECK:       polly.stmt @S0(i)
// CHECK:       polly.store %{{.*}}, %[[MASK:mask[_0-9]*]] "[]"
// CHECK:       polly.stmt @S2(i, k)
// CHECK:       polly.load %[[MASK]] "[]"
// CHECK:       %[[SUM:.*]] = scf.if
// CHECK:       polly.load %W "[k]"
// CHECK:       } else {
// CHECK-NEXT:  scf.yield %partial
// CHECK-NEXT:  }
// CHECK-NEXT:  polly.store %[[SUM]], %partial

// The vector loop is skipped if no lane is active.
// CODE-LABEL: @ordered_sum(
// CODE:       %[[LANES:.*]] = llvm.freeze %{{.*}} : vector<{{[0-9]+}}xi1>
// CODE-NEXT:  %{{.*}} = vector.reduction <or>, %[[LANES]]
// CODE:       scf.if
// CODE:       scf.for {{.*}} iter_args
func.func @ordered_sum(%limit: f32, %A: memref<512xf32>, %W: memref<1000xf32>) {
  affine.for %i = 0 to 512 {
    %a = affine.load %A[%i] : memref<512xf32>
    %is_low = arith.cmpf olt, %a, %limit : f32
    scf.if %is_low {
      %sum = affine.for %k = 0 to 1000 iter_args(%partial = %a) -> f32 {
        %w = affine.load %W[%k] : memref<1000xf32>
        %next = arith.addf %partial, %w : f32
        affine.yield %next : f32
      }
      affine.store %sum, %A[%i] : memref<512xf32>
    }
  }
  return
}

// -----

// A long parallel loop is vectorised alone, and the source's test still skips it.
// CHECK:       left to LLVM: scf.if at {{.*}} skips a long loop on a condition that is not affine
// CHECK-LABEL: @sparse_rows(
// CHECK:       scf.if
// CHECK:       polly.stmt @S0(j)
func.func @sparse_rows(%n: index, %limit: f32, %A: memref<?xf32>, %B: memref<?xf32>) {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    %is_low = arith.cmpf olt, %a, %limit : f32
    scf.if %is_low {
      affine.for %j = 0 to %n {
        %b = affine.load %B[%j] : memref<?xf32>
        %next = arith.addf %a, %b : f32
        affine.store %next, %B[%j] : memref<?xf32>
      }
    }
  }
  return
}

// -----

// The load runs whatever the condition, so the loop cannot be skipped.
// CODE-LABEL: @unmasked_load(
// CODE-NOT:   llvm.freeze %{{.*}} : i1
func.func @unmasked_load(%limit: f32, %A: memref<f32>, %W: memref<1000xf32>) -> f32 {
  %a = affine.load %A[] : memref<f32>
  %sum = affine.for %k = 0 to 1000 iter_args(%partial = %a) -> f32 {
    %is_low = arith.cmpf olt, %a, %limit : f32
    %w = affine.load %W[%k] : memref<1000xf32>
    %next = arith.addf %partial, %w : f32
    %chosen = arith.select %is_low, %next, %partial : f32
    affine.yield %chosen : f32
  }
  return %sum : f32
}

// -----

// The loop stays innermost, where its mask is invariant, although `%M` is contiguous along `%i`.
// It is skipped if no lane is active, and runs lane by lane if few are.
// CODE-LABEL: @sparse_columns(
// CODE:       vector.reduction <or>
// CODE:       math.ctpop
// CODE:       } else {
// CODE:       math.cttz
// CODE:       scf.for {{.*}} -> (vector<1xi32>, vector<1xi32>)
func.func @sparse_columns(%limit: i32, %A: memref<512xi32>, %M: memref<40x512xi32>) {
  affine.for %i = 0 to 512 {
    %a = affine.load %A[%i] : memref<512xi32>
    %is_low = arith.cmpi slt, %a, %limit : i32
    scf.if %is_low {
      %last:2 = affine.for %k = 0 to 40 iter_args(%x = %a, %sum = %a) -> (i32, i32) {
        %m = affine.load %M[%k, %i] : memref<40x512xi32>
        %next = arith.subi %m, %x : i32
        %more = arith.addi %sum, %next : i32
        affine.yield %next, %more : i32, i32
      }
      affine.store %last#1, %A[%i] : memref<512xi32>
    }
  }
  return
}
