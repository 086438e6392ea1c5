// RUN: vd-opt %s -p polly-detect,polly-schedule | vd-opt | filecheck %s
// RUN: vd-opt %s -p 'polly-detect,polly-schedule{floor=false}' | filecheck %s --check-prefix=ALWAYS
// RUN: vd-opt %s -p vd-optimize | filecheck %s --check-prefix=CODE

// ALWAYS:      polly.scop
// ALWAYS-NOT:  when "
// CODE:        left to LLVM: the trip count of scf.while
// CODE-SAME:   left to LLVM: this loop is written as branches

// CHECK-LABEL: @unknown_sizes_get_a_threshold
// CHECK:         %[[PRODUCT:.*]] = arith.muli
// CHECK:         %volume = arith.minui %[[PRODUCT]]
// CHECK:         polly.scop({{.*}}volume = %volume) when "{{.*}}volume >= {{.*}}"
// CODE-LABEL:  @unknown_sizes_get_a_threshold
// CODE:          vector<
// CODE:          } {vd.noalias}
func.func @unknown_sizes_get_a_threshold(%n: index, %m: index, %A: memref<?x?xf32>, %sums: memref<?xf32>) {
  affine.for %j = 0 to %m {
    affine.for %i = 0 to %n {
      %a = affine.load %A[%i, %j] : memref<?x?xf32>
      %sum = affine.load %sums[%j] : memref<?xf32>
      %next = arith.addf %sum, %a : f32
      affine.store %next, %sums[%j] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @static_sizes_get_none
// CHECK:         polly.scop() {
// CODE-LABEL:  @static_sizes_get_none
// CODE-NOT:      vd.noalias
func.func @static_sizes_get_none(%A: memref<500x500xf32>, %sums: memref<500xf32>) {
  affine.for %j = 0 to 500 {
    affine.for %i = 0 to 500 {
      %a = affine.load %A[%i, %j] : memref<500x500xf32>
      %sum = affine.load %sums[%j] : memref<500xf32>
      %next = arith.addf %sum, %a : f32
      affine.store %next, %sums[%j] : memref<500xf32>
    }
  }
  return
}

// CODE-LABEL:  @follow_links
// CODE:          } {vd.noalias}
func.func @follow_links(%start: index, %links: memref<?xindex>) -> index {
  %last = scf.while (%node = %start) : (index) -> index {
    %next = memref.load %links[%node] : memref<?xindex>
    %continues = arith.cmpi ne, %next, %start : index
    scf.condition(%continues) %next : index
  } do {
  ^body(%next: index):
    scf.yield %next : index
  }
  return %last : index
}

llvm.func @spin(%flag: !llvm.ptr) {
  llvm.br ^test
^test:
  %is_set = llvm.load volatile %flag : !llvm.ptr -> i1
  llvm.cond_br %is_set, ^done, ^test
^done:
  llvm.return
}
