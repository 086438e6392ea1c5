// No function here ends in a lifetime if %n is 2^62.
func.func private @usleep(i32) -> i32
func.func private @printNewline()
memref.global "private" @kept : memref<memref<?xf64>> = uninitialized
memref.global "private" @has_kept : memref<i1> = dense<false>

func.func @iterate(%n: index) -> f64 {
  %x = arith.constant 2.0 : f64
  %result = affine.for %i = 0 to %n iter_args(%previous = %x) -> f64 {
    %root = math.sqrt %previous : f64
    %next = arith.addf %root, %x : f64
    affine.yield %next : f64
  }
  return %result : f64
}

func.func private @branch(%depth: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_leaf = arith.cmpi eq, %depth, %c0 : index
  %result = scf.if %is_leaf -> f64 {
    %leaf = func.call @iterate(%c1) : (index) -> f64
    scf.yield %leaf : f64
  } else {
    %next = arith.subi %depth, %c1 : index
    %left = func.call @branch(%next) : (index) -> f64
    %right = func.call @branch(%next) : (index) -> f64
    %sum = arith.addf %left, %right : f64
    scf.yield %sum : f64
  }
  return %result : f64
}

func.func @recurse(%n: index) -> f64 {
  %c70 = arith.constant 70 : index
  %depth = arith.minui %n, %c70 : index
  %result = func.call @branch(%depth) : (index) -> f64
  return %result : f64
}

// Each chunk holds heap and scratch memory. The caller takes chunk 0, which ends, or fails.
func.func private @run_team(%n: index, %caller_count: index, %succeeds: i1) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %work = arith.constant 1000000000 : index
  %results = memref.alloc(%c3) : memref<?xf64>
  polly.parallel %c0 to %c3 work %work {
  ^part(%first: index, %stop: index):
    scf.for %i = %first to %stop step %c1 {
      %scratch = memref.alloca() : memref<100000xf64>
      %is_first = arith.cmpi eq, %i, %c0 : index
      %count = arith.select %is_first, %caller_count, %n : index
      %x = func.call @iterate(%count) : (index) -> f64
      cf.assert %succeeds, "the first chunk fails"
      memref.store %x, %scratch[%i] : memref<100000xf64>
      %y = memref.load %scratch[%first] : memref<100000xf64>
      memref.store %y, %results[%i] : memref<?xf64>
    }
  }
  %result = memref.load %results[%c1] : memref<?xf64>
  memref.dealloc %results : memref<?xf64>
  return %result : f64
}

func.func @share(%n: index) -> f64 {
  %true = arith.constant true
  %result = func.call @run_team(%n, %n, %true) : (index, index, i1) -> f64
  return %result : f64
}

func.func @wait_for_workers(%n: index) -> f64 {
  %true = arith.constant true
  %count = arith.constant 3000000 : index
  %result = func.call @run_team(%n, %count, %true) : (index, index, i1) -> f64
  return %result : f64
}

func.func @fail_and_wait(%n: index) -> f64 {
  %count = arith.constant 3000000 : index
  %succeeds = arith.cmpi ult, %n, %count : index
  %result = func.call @run_team(%n, %count, %succeeds) : (index, index, i1) -> f64
  return %result : f64
}

// The global is replaced in each iteration, and the next call reads it.
func.func @allocate(%n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %size = arith.constant 3000 : index
  %true = arith.constant true
  %one = arith.constant 1.0 : f64
  %kept = memref.get_global @kept : memref<memref<?xf64>>
  %has_kept = memref.get_global @has_kept : memref<i1>
  %is_initialized = memref.load %has_kept[] : memref<i1>
  scf.if %is_initialized {
  } else {
    %first = memref.alloc(%size) : memref<?xf64>
    memref.store %first, %kept[] : memref<memref<?xf64>>
    memref.store %true, %has_kept[] : memref<i1>
  }
  affine.for %i = 0 to %n {
    %old = memref.load %kept[] : memref<memref<?xf64>>
    %new = memref.alloc(%size) : memref<?xf64>
    memref.store %one, %new[%c0] : memref<?xf64>
    memref.dealloc %old : memref<?xf64>
    memref.store %new, %kept[] : memref<memref<?xf64>>
  }
  %last = memref.load %kept[] : memref<memref<?xf64>>
  %result = memref.load %last[%c0] : memref<?xf64>
  return %result : f64
}

func.func @sleep_repeatedly(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %microseconds = arith.constant 50000 : i32
  %failures = affine.for %i = 0 to %n iter_args(%sum = %zero) -> i32 {
    %status = func.call @usleep(%microseconds) : (i32) -> i32
    %next = arith.subi %sum, %status : i32
    affine.yield %next : i32
  }
  return %failures : i32
}

func.func @print_lines(%n: index) {
  affine.for %i = 0 to %n {
    func.call @printNewline() : () -> ()
  }
  return
}

func.func @print_numbers(%n: index) {
  affine.for %i = 0 to %n {
    vector.print %i : index
  }
  return
}

func.func @return_array(%n: index) -> memref<?xf64> {
  %A = memref.alloc(%n) : memref<?xf64>
  return %A : memref<?xf64>
}
