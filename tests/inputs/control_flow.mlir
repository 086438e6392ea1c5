func.func private @halve(%x: i32) -> (i32, i1) {
  %one = arith.constant 1 : i32
  %half = arith.shrui %x, %one : i32
  %odd = arith.trunci %x : i32 to i1
  return %half, %odd : i32, i1
}
func.func private @classify(%x: i32) -> i32 {
  %ten = arith.constant 10 : i32
  cf.switch %x : i32, [
    default: ^done(%x : i32),
    -1: ^done(%ten : i32),
    2: ^square
  ]
^square:
  %y = arith.muli %x, %x : i32
  cf.br ^done(%y : i32)
^done(%r: i32):
  return %r : i32
}
func.func private @cbrt(f64) -> f64
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.constant 91 : i32
  %ones:2 = scf.while (%x = %start, %count = %zero) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi ne, %x, %zero : i32
    scf.condition(%more) %x, %count : i32, i32
  } do {
  ^bb0(%x: i32, %count: i32):
    %half, %odd = func.call @halve(%x) : (i32) -> (i32, i1)
    %bit = arith.extui %odd : i1 to i32
    %next = arith.addi %count, %bit : i32
    scf.yield %half, %next : i32, i32
  }
  vector.print %ones#1 : i32
  scf.for %i = %c0 to %c5 step %c1 {
    %k = arith.index_cast %i : index to i32
    %x = arith.subi %k, %one : i32
    %class = func.call @classify(%x) : (i32) -> i32
    %picked = scf.index_switch %i -> i32
    case 1 { scf.yield %start : i32 }
    case 4 {
      %half, %odd = func.call @halve(%start) : (i32) -> (i32, i1)
      scf.yield %half : i32
    }
    default { scf.yield %class : i32 }
    %positive = scf.execute_region -> i32 {
      %negative = arith.cmpi slt, %x, %zero : i32
      cf.cond_br %negative, ^flip, ^keep
    ^flip:
      %flipped = arith.subi %zero, %picked : i32
      scf.yield %flipped : i32
    ^keep:
      scf.yield %picked : i32
    }
    vector.print %positive : i32 punctuation <comma>
  }
  vector.print str "100% done\n"
  %folded:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%c5, %c5) step (%c2, %c1) init (%one, %c0) -> (i32, index) {
    %p = arith.muli %i, %j : index
    %q = arith.index_cast %p : index to i32
    scf.reduce(%q, %p : i32, index) {
    ^bb0(%a: i32, %b: i32):
      %s = arith.addi %a, %b : i32
      scf.reduce.return %s : i32
    }, {
    ^bb0(%a: index, %b: index):
      %s = arith.maxui %a, %b : index
      scf.reduce.return %s : index
    }
  }
  vector.print %folded#0 : i32
  vector.print %folded#1 : index
  %from = arith.constant 100 : i8
  %to = arith.constant 200 : i8
  %by = arith.constant 30 : i8
  scf.for unsigned %i = %from to %to step %by : i8 {
    vector.print %i : i8
  }
  %counted = arith.cmpi sgt, %ones#1, %zero : i32
  cf.assert %counted, "91 has a bit set"
  %x = scf.if %counted -> f64 {
    %eight = arith.constant 8.0 : f64
    %root = func.call @cbrt(%eight) : (f64) -> f64
    scf.yield %root : f64
  } else {
    %none = arith.constant 0.0 : f64
    scf.yield %none : f64
  }
  vector.print %x : f64
  return
}
