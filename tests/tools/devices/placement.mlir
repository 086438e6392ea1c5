// Host code around one kernel, `y[i] += x[i]` for i < n. The fake CUDA driver emulates it.
!row = memref<?xi64, strided<[?], offset: ?>>
!dense = memref<?xi64>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add(%x: !row, %y: !row, %n: index) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      scf.for %i = %c0 to %n step %c1 {
        %a = memref.load %x[%i] : !row
        %b = memref.load %y[%i] : !row
        %sum = arith.addi %a, %b : i64
        memref.store %sum, %y[%i] : !row
      }
      gpu.return
    }
  }
  func.func @launch(%x: !row, %y: !row, %n: index, %blocks: index, %threads: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@add blocks in (%c1, %blocks, %c1) threads in (%threads, %c1, %c1)
      args(%x : !row, %y : !row, %n : index)
    return
  }
  func.func @add(%x: !row, %y: !row) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %y, %c0 : !row
    call @launch(%x, %y, %n, %c1, %c1) : (!row, !row, index, index, index) -> ()
    return
  }
  func.func @double_on_host(%y: !row) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %y, %c0 : !row
    scf.for %i = %c0 to %n step %c1 {
      %a = memref.load %y[%i] : !row
      %sum = arith.addi %a, %a : i64
      memref.store %sum, %y[%i] : !row
    }
    return
  }
  func.func @repeat(%x: !row, %y: !row, %unused: !row, %count: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %count step %c1 {
      func.call @add(%x, %y) : (!row, !row) -> ()
    }
    return
  }
  // y += x; z *= 2 on the host; y += x.
  func.func @alternate(%x: !row, %y: !row, %z: !row) {
    call @add(%x, %y) : (!row, !row) -> ()
    call @double_on_host(%z) : (!row) -> ()
    call @add(%x, %y) : (!row, !row) -> ()
    return
  }
  func.func @add_both(%x: !row, %z: !row, %y: !row) {
    call @add(%x, %y) : (!row, !row) -> ()
    call @add(%z, %y) : (!row, !row) -> ()
    return
  }
  func.func @clear_and_add(%x: !row, %dense: !dense) {
    %zero = arith.constant 0 : i64
    gpu.memset %dense, %zero : !dense, i64
    %y = memref.cast %dense : !dense to !row
    call @add(%x, %y) : (!row, !row) -> ()
    return
  }
  func.func @double_if(%x: !row, %y: !row, %condition: i1) {
    call @add(%x, %y) : (!row, !row) -> ()
    scf.if %condition {
      func.call @double_on_host(%y) : (!row) -> ()
    }
    call @add(%x, %y) : (!row, !row) -> ()
    return
  }
  // y += x; y[1] = y[0]; y += x.
  func.func @move_element(%x: !row, %y: !row) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    call @add(%x, %y) : (!row, !row) -> ()
    %first = memref.load %y[%c0] : !row
    memref.store %first, %y[%c1] : !row
    call @add(%x, %y) : (!row, !row) -> ()
    return
  }
  func.func @add_to_rows(%x: !row, %Y: memref<?x?x?xi64, strided<[?, ?, ?]>>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %l = memref.dim %Y, %c0 : memref<?x?x?xi64, strided<[?, ?, ?]>>
    %m = memref.dim %Y, %c1 : memref<?x?x?xi64, strided<[?, ?, ?]>>
    %n = memref.dim %Y, %c2 : memref<?x?x?xi64, strided<[?, ?, ?]>>
    scf.for %i = %c0 to %l step %c1 {
      scf.for %j = %c0 to %m step %c1 {
        %y = memref.subview %Y[%i, %j, 0] [1, 1, %n] [1, 1, 1]
          : memref<?x?x?xi64, strided<[?, ?, ?]>> to !row
        func.call @add(%x, %y) : (!row, !row) -> ()
      }
    }
    return
  }
  func.func private @clone(%x: !row) -> !row {
    %c0 = arith.constant 0 : index
    %n = memref.dim %x, %c0 : !row
    %new = memref.alloc(%n) : !dense
    %copy = memref.cast %new : !dense to !row
    memref.copy %x, %copy : !row to !row
    return %copy : !row
  }
  func.func @return_sum(%x: !row) -> !row {
    %y = call @clone(%x) : (!row) -> !row
    call @add(%x, %y) : (!row, !row) -> ()
    return %y : !row
  }
  func.func @return_argument(%y: !row) -> !row {
    return %y : !row
  }
  // Adds 2 * x to y twice, through a new array on the heap and through one on the stack.
  func.func @use_temporaries(%x: !row, %y: !row, %count: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %x, %c0 : !row
    scf.for %i = %c0 to %count step %c1 {
      %t = func.call @return_sum(%x) : (!row) -> !row
      func.call @add(%t, %y) : (!row, !row) -> ()
      %stack = memref.alloca(%n) : !dense
      %s = memref.cast %stack : !dense to !row
      memref.copy %x, %s : !row to !row
      func.call @add(%x, %s) : (!row, !row) -> ()
      func.call @add(%s, %y) : (!row, !row) -> ()
      memref.dealloc %t : !row
    }
    return
  }
  // Doubles y in a scoped copy of it, at each level of a recursion.
  func.func @recurse(%y: !row, %depth: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %y, %c0 : !row
    %is_nested = arith.cmpi ne, %depth, %c0 : index
    memref.alloca_scope {
      %stack = memref.alloca(%n) : !dense
      %s = memref.cast %stack : !dense to !row
      memref.copy %y, %s : !row to !row
      func.call @add(%y, %s) : (!row, !row) -> ()
      scf.if %is_nested {
        %remaining = arith.subi %depth, %c1 : index
        func.call @recurse(%s, %remaining) : (!row, index) -> ()
      }
      memref.copy %s, %y : !row to !row
    }
    return
  }
  func.func @reallocate(%x: !row, %size: index) -> !row {
    %old = call @return_sum(%x) : (!row) -> !row
    %dense = memref.cast %old : !row to !dense
    %new = memref.realloc %dense(%size) : !dense to !dense
    %y = memref.cast %new : !dense to !row
    call @add(%x, %y) : (!row, !row) -> ()
    return %y : !row
  }
  func.func @fill_fresh(%x: !row, %n: index) {
    %new = memref.alloc(%n) : !dense
    %t = memref.cast %new : !dense to !row
    call @add(%x, %t) : (!row, !row) -> ()
    memref.dealloc %new : !dense
    return
  }
  memref.global "private" @total : memref<4xi64> = dense<100>
  func.func private @read_total() -> i64 {
    %c3 = arith.constant 3 : index
    %total = memref.get_global @total : memref<4xi64>
    %last = memref.load %total[%c3] : memref<4xi64>
    return %last : i64
  }
  func.func @accumulate(%x: !row) -> i64 {
    %total = memref.get_global @total : memref<4xi64>
    %y = memref.cast %total : memref<4xi64> to !row
    call @add(%x, %y) : (!row, !row) -> ()
    %last = call @read_total() : () -> i64
    call @add(%x, %y) : (!row, !row) -> ()
    return %last : i64
  }
  // The array of one call is found in a table by the next.
  memref.global "private" @table : memref<1x!row> = uninitialized
  func.func @save(%x: !row) {
    %c0 = arith.constant 0 : index
    %table = memref.get_global @table : memref<1x!row>
    %y = call @return_sum(%x) : (!row) -> !row
    memref.store %y, %table[%c0] : memref<1x!row>
    return
  }
  func.func @add_saved(%y: !row) {
    %c0 = arith.constant 0 : index
    %table = memref.get_global @table : memref<1x!row>
    %saved = memref.load %table[%c0] : memref<1x!row>
    call @add(%y, %saved) : (!row, !row) -> ()
    %again = memref.load %table[%c0] : memref<1x!row>
    call @add(%again, %y) : (!row, !row) -> ()
    return
  }
  func.func private @memset(!llvm.ptr, i32, i64) -> !llvm.ptr
  // y += x; C clears y[0]; y += x.
  func.func @call_c(%x: !row, %dense: !dense) {
    %y = memref.cast %dense : !dense to !row
    call @add(%x, %y) : (!row, !row) -> ()
    %index = memref.extract_aligned_pointer_as_index %dense : !dense -> index
    %address = arith.index_cast %index : index to i64
    %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
    %zero = arith.constant 0 : i32
    %size = arith.constant 8 : i64
    %same = call @memset(%pointer, %zero, %size) : (!llvm.ptr, i32, i64) -> !llvm.ptr
    call @add(%x, %y) : (!row, !row) -> ()
    return
  }
  func.func @fail_on_host(%x: !row, %y: !row, %is_valid: i1) {
    %t = call @return_sum(%x) : (!row) -> !row
    call @add(%t, %y) : (!row, !row) -> ()
    cf.assert %is_valid, "invalid"
    memref.dealloc %t : !row
    return
  }
}
