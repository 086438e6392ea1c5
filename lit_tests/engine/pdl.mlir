// RUN: xdsl-opt -p vd-apply-pdl %s | filecheck %s
// RUN: vd-opt -p 'vd-apply-pdl{pdl_file="%s" explain=add_zero explain_at="%%b"}' %s -o %t 2>&1 | filecheck %s --check-prefix EXPLAIN

// CHECK:      func.func @f
// CHECK-NEXT:   %one = arith.constant 1 : i32
// CHECK-NEXT:   %b = arith.addi %x, %one : i32
// CHECK-NEXT:   func.return %b

// EXPLAIN: pdl.mlir:{{[0-9]+}}:3: %b = arith.addi: add_zero did not fire: {{.*}} value is 1 : i32; expected 0 : i32
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}

pdl.pattern @add_zero : benefit(1) {
  %t = pdl.type
  %x = pdl.operand
  %value = pdl.attribute = 0 : i32
  %constant = pdl.operation "arith.constant" {"value" = %value} -> (%t : !pdl.type)
  %zero = pdl.result 0 of %constant
  %sum = pdl.operation "arith.addi" (%x, %zero : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  pdl.rewrite %sum {
    pdl.replace %sum with (%x : !pdl.value)
  }
}
