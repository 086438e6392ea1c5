// RUN: vd-opt -p vd-normalize %s | filecheck %s

!field = !stencil.field<[-2,66]xf64>
!temp = !stencil.temp<?xf64>

// CHECK-LABEL: @cheap_stage_is_fused(
// CHECK-NOT:   memref.alloc
// CHECK:       scf.for
// CHECK:       arith.negf
// CHECK:       arith.negf
// CHECK:       memref.store {{.*}} %B
// CHECK-NOT:   scf.for
func.func @cheap_stage_is_fused(%A: !field, %B: !field) {
  %a = stencil.load %A : !field -> !temp
  %t = stencil.apply(%p = %a : !temp) -> (!temp) {
    %x = stencil.access %p[0] : !temp
    %y = arith.negf %x : f64
    stencil.return %y : f64
  }
  %b = stencil.apply(%p = %t : !temp) -> (!temp) {
    %x = stencil.access %p[-1] : !temp
    %y = stencil.access %p[1] : !temp
    %z = arith.mulf %x, %y : f64
    stencil.return %z : f64
  }
  stencil.store %b to %B(<[0], [64]>) : !temp to !field
  return
}

// CHECK-LABEL: @expensive_stage_runs_once(
// CHECK:       memref.alloc() : memref<66xf64>
// CHECK:       math.exp
// CHECK-NOT:   math.exp
// CHECK:       memref.dealloc
func.func @expensive_stage_runs_once(%A: !field, %B: !field) {
  %a = stencil.load %A : !field -> !temp
  %t = stencil.apply(%p = %a : !temp) -> (!temp) {
    %x = stencil.access %p[0] : !temp
    %y = math.exp %x : f64
    stencil.return %y : f64
  }
  %b = stencil.apply(%p = %t : !temp) -> (!temp) {
    %x = stencil.access %p[-1] : !temp
    %y = stencil.access %p[1] : !temp
    %z = arith.mulf %x, %y : f64
    stencil.return %z : f64
  }
  stencil.store %b to %B(<[0], [64]>) : !temp to !field
  return
}

// CHECK-LABEL: @update_of_own_cell_needs_no_copy(
// CHECK-NOT:   memref.alloc
func.func @update_of_own_cell_needs_no_copy(%A: !field) {
  %a = stencil.load %A : !field -> !temp
  %b = stencil.apply(%p = %a : !temp) -> (!temp) {
    %x = stencil.access %p[0] : !temp
    %y = arith.negf %x : f64
    stencil.return %y : f64
  }
  stencil.store %b to %A(<[0], [64]>) : !temp to !field
  return
}

// CHECK-LABEL: @update_from_neighbor_reads_a_copy(
// CHECK:       memref.alloc() : memref<64xf64>
func.func @update_from_neighbor_reads_a_copy(%A: !field) {
  %a = stencil.load %A : !field -> !temp
  %b = stencil.apply(%p = %a : !temp) -> (!temp) {
    %x = stencil.access %p[-1] : !temp
    stencil.return %x : f64
  }
  stencil.store %b to %A(<[0], [64]>) : !temp to !field
  return
}
