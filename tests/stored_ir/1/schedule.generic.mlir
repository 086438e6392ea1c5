"builtin.module"() ({
  "func.func"() <{sym_name = "correlate", function_type = (index, index, memref<?xf32>, memref<?xf32>, memref<?xf32>) -> ()}> ({
  ^bb0(%n: index, %taps: index, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 0 : index}> : () -> index
    %3 = "arith.constant"() <{value = 1 : index}> : () -> index
    "polly.scop"(%n, %taps) <{names = ["n", "taps"]}> ({
      "polly.stmt"() <{sym_name = "S0", iterators = ["i", "k"], domain = "k >= 0 and taps > k and i >= 0 and n > i", position = array<i64: 0, 0, 0>}> ({
        %weight = "polly.load"(%w) <{subscripts = "[k]", operandSegmentSizes = array<i32: 1, 0, 0>}> : (memref<?xf32>) -> f32
        %sample = "polly.load"(%x) <{subscripts = "[i + k]", operandSegmentSizes = array<i32: 1, 0, 0>}> : (memref<?xf32>) -> f32
        %old = "polly.load"(%y) <{subscripts = "[i]", operandSegmentSizes = array<i32: 1, 0, 0>}> : (memref<?xf32>) -> f32
        %product = "arith.mulf"(%weight, %sample) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
        %new = "arith.addf"(%old, %product) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
        "polly.store"(%new, %y) <{subscripts = "[i]", operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (f32, memref<?xf32>) -> ()
      }) : () -> ()
    }, {
      "polly.band"() <{loop = "bi", values = {S0 = "i"}, tile = 64 : i64}> ({
        "polly.isolate"() ({
          "polly.band"() <{loop = "ck1", values = {S0 = "k"}}> ({
            "polly.band"() <{loop = "li1", values = {S0 = "i"}, vector = 64 : i64}> ({
              "polly.run"() <{statement = @S0}> : () -> ()
            }) : () -> ()
          }) : () -> ()
        }, {
          "polly.band"() <{loop = "ck", values = {S0 = "k"}}> ({
            "polly.band"() <{loop = "li", values = {S0 = "i"}, vector = 64 : i64, masked}> ({
              "polly.run"() <{statement = @S0}> : () -> ()
            }) : () -> ()
          }) : () -> ()
        }) : () -> ()
      }) : () -> ()
    }, {
      "scf.for"(%0, %n, %1) ({
      ^bb0(%i: index):
        "scf.for"(%2, %taps, %3) ({
        ^bb0(%k: index):
          %weight_1 = "memref.load"(%w, %k) <{nontemporal = false}> : (memref<?xf32>, index) -> f32
          %4 = "arith.addi"(%i, %k) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
          %sample_1 = "memref.load"(%x, %4) <{nontemporal = false}> : (memref<?xf32>, index) -> f32
          %old_1 = "memref.load"(%y, %i) <{nontemporal = false}> : (memref<?xf32>, index) -> f32
          %product_1 = "arith.mulf"(%weight_1, %sample_1) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
          %new_1 = "arith.addf"(%old_1, %product_1) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
          "memref.store"(%new_1, %y, %i) <{nontemporal = false}> : (f32, memref<?xf32>, index) -> ()
          "scf.yield"() : () -> ()
        }) : (index, index, index) -> ()
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
    }) : (index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) {vd.target = {triple = "x86_64-unknown-linux-gnu", cpu = "haswell", vector_bits = 256 : i64, vector_registers = 16 : i64, l1_bytes = 32768 : i64, l2_bytes = 262144 : i64, l3_bytes = 8388608 : i64, vector_math = "libmvec-2.36", threads = 1 : i64}, vd.remarks = ["examples/correlate.mlir:3:3: S0 vectorised i by 64"]} : () -> ()
