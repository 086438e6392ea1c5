"builtin.module"() ({
  "func.func"() <{sym_name = "correlate", function_type = (index, index, memref<?xf32>, memref<?xf32>, memref<?xf32>) -> ()}> ({
  ^bb0(%n: index, %taps: index, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>):
    %0 = "arith.constant"() <{value = 0 : index}> : () -> index
    %1 = "arith.constant"() <{value = 1 : index}> : () -> index
    %2 = "arith.constant"() <{value = 0 : index}> : () -> index
    %3 = "arith.constant"() <{value = 1 : index}> : () -> index
    %4 = "arith.constant"() <{value = 1099511627776 : index}> : () -> index
    %5 = "arith.addi"(%n, %4) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %6 = "arith.constant"() <{value = 2199023255552 : index}> : () -> index
    %7 = "arith.cmpi"(%5, %6) <{predicate = 7 : i64}> : (index, index) -> i1
    %8 = "arith.addi"(%taps, %4) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %9 = "arith.cmpi"(%8, %6) <{predicate = 7 : i64}> : (index, index) -> i1
    %10, %11, %12, %13 = "memref.extract_strided_metadata"(%w) : (memref<?xf32>) -> (memref<f32>, index, index, index)
    %14 = "arith.constant"() <{value = 0 : index}> : () -> index
    %15 = "arith.constant"() <{value = -1 : index}> : () -> index
    %16 = "arith.addi"(%taps, %15) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
    %17 = "arith.cmpi"(%16, %14) <{predicate = 5 : i64}> : (index, index) -> i1
    %18 = "arith.addi"(%n, %15) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
    %19 = "arith.cmpi"(%18, %14) <{predicate = 5 : i64}> : (index, index) -> i1
    %20 = "arith.andi"(%17, %19) : (i1, i1) -> i1
    %21 = "arith.constant"() <{value = 17592186044416 : index}> : () -> index
    %22 = "arith.select"(%20, %14, %21) : (i1, index, index) -> index
    %23 = "arith.constant"() <{value = -17592186044416 : index}> : () -> index
    %24 = "arith.select"(%20, %16, %23) : (i1, index, index) -> index
    %25 = "arith.cmpi"(%22, %24) <{predicate = 3 : i64}> : (index, index) -> i1
    %26 = "arith.muli"(%22, %13) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %27 = "arith.muli"(%24, %13) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %28 = "arith.minsi"(%26, %27) : (index, index) -> index
    %29 = "arith.maxsi"(%26, %27) : (index, index) -> index
    %30 = "arith.addi"(%11, %28) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %31 = "arith.addi"(%11, %29) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %32 = "arith.constant"() <{value = 1 : index}> : () -> index
    %33 = "arith.addi"(%31, %32) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %34 = "memref.extract_aligned_pointer_as_index"(%w) : (memref<?xf32>) -> index
    %35 = "arith.constant"() <{value = 4 : index}> : () -> index
    %36 = "arith.muli"(%30, %35) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %37 = "arith.addi"(%34, %36) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %38 = "memref.extract_aligned_pointer_as_index"(%w) : (memref<?xf32>) -> index
    %39 = "arith.muli"(%33, %35) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %40 = "arith.addi"(%38, %39) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %41, %42, %43, %44 = "memref.extract_strided_metadata"(%x) : (memref<?xf32>) -> (memref<f32>, index, index, index)
    %45 = "arith.addi"(%taps, %n) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
    %46 = "arith.constant"() <{value = -2 : index}> : () -> index
    %47 = "arith.addi"(%45, %46) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
    %48 = "arith.select"(%20, %14, %21) : (i1, index, index) -> index
    %49 = "arith.select"(%20, %47, %23) : (i1, index, index) -> index
    %50 = "arith.cmpi"(%48, %49) <{predicate = 3 : i64}> : (index, index) -> i1
    %51 = "arith.muli"(%48, %44) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %52 = "arith.muli"(%49, %44) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %53 = "arith.minsi"(%51, %52) : (index, index) -> index
    %54 = "arith.maxsi"(%51, %52) : (index, index) -> index
    %55 = "arith.addi"(%42, %53) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %56 = "arith.addi"(%42, %54) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %57 = "arith.addi"(%56, %32) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %58 = "memref.extract_aligned_pointer_as_index"(%x) : (memref<?xf32>) -> index
    %59 = "arith.muli"(%55, %35) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %60 = "arith.addi"(%58, %59) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %61 = "memref.extract_aligned_pointer_as_index"(%x) : (memref<?xf32>) -> index
    %62 = "arith.muli"(%57, %35) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %63 = "arith.addi"(%61, %62) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %64, %65, %66, %67 = "memref.extract_strided_metadata"(%y) : (memref<?xf32>) -> (memref<f32>, index, index, index)
    %68 = "arith.select"(%20, %14, %21) : (i1, index, index) -> index
    %69 = "arith.select"(%20, %18, %23) : (i1, index, index) -> index
    %70 = "arith.cmpi"(%68, %69) <{predicate = 3 : i64}> : (index, index) -> i1
    %71 = "arith.muli"(%68, %67) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %72 = "arith.muli"(%69, %67) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %73 = "arith.minsi"(%71, %72) : (index, index) -> index
    %74 = "arith.maxsi"(%71, %72) : (index, index) -> index
    %75 = "arith.addi"(%65, %73) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %76 = "arith.addi"(%65, %74) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %77 = "arith.addi"(%76, %32) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %78 = "memref.extract_aligned_pointer_as_index"(%y) : (memref<?xf32>) -> index
    %79 = "arith.muli"(%75, %35) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %80 = "arith.addi"(%78, %79) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %81 = "memref.extract_aligned_pointer_as_index"(%y) : (memref<?xf32>) -> index
    %82 = "arith.muli"(%77, %35) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %83 = "arith.addi"(%81, %82) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
    %84 = "arith.cmpi"(%37, %83) <{predicate = 6 : i64}> : (index, index) -> i1
    %85 = "arith.cmpi"(%80, %40) <{predicate = 6 : i64}> : (index, index) -> i1
    %86 = "arith.andi"(%25, %70) : (i1, i1) -> i1
    %87 = "arith.andi"(%86, %84) : (i1, i1) -> i1
    %88 = "arith.andi"(%87, %85) : (i1, i1) -> i1
    %89 = "arith.constant"() <{value = true}> : () -> i1
    %90 = "arith.xori"(%88, %89) : (i1, i1) -> i1
    %91 = "arith.cmpi"(%60, %83) <{predicate = 6 : i64}> : (index, index) -> i1
    %92 = "arith.cmpi"(%80, %63) <{predicate = 6 : i64}> : (index, index) -> i1
    %93 = "arith.andi"(%50, %70) : (i1, i1) -> i1
    %94 = "arith.andi"(%93, %91) : (i1, i1) -> i1
    %95 = "arith.andi"(%94, %92) : (i1, i1) -> i1
    %96 = "arith.constant"() <{value = true}> : () -> i1
    %97 = "arith.xori"(%95, %96) : (i1, i1) -> i1
    %98 = "arith.andi"(%7, %9) : (i1, i1) -> i1
    %99 = "arith.andi"(%90, %97) : (i1, i1) -> i1
    %100 = "arith.constant"() <{value = false}> : () -> i1
    %101 = "arith.select"(%98, %99, %100) : (i1, i1, i1) -> i1
    "scf.if"(%101) ({
      "polly.code"() ({
        "polly.stmt"() <{sym_name = "S0", iterators = ["i", "k"], domain = "k >= 0 and taps > k and i >= 0 and n > i", position = array<i64: 0, 0, 0>}> ({
          %weight = "polly.load"(%w) <{subscripts = "[k]", operandSegmentSizes = array<i32: 1, 0, 0>}> : (memref<?xf32>) -> f32
          %sample = "polly.load"(%x) <{subscripts = "[i + k]", operandSegmentSizes = array<i32: 1, 0, 0>}> : (memref<?xf32>) -> f32
          %old = "polly.load"(%y) <{subscripts = "[i]", operandSegmentSizes = array<i32: 1, 0, 0>}> : (memref<?xf32>) -> f32
          %product = "arith.mulf"(%weight, %sample) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
          %new = "arith.addf"(%old, %product) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
          "polly.store"(%new, %y) <{subscripts = "[i]", operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (f32, memref<?xf32>) -> ()
        }) : () -> ()
        %102 = "arith.cmpi"(%18, %14) <{predicate = 5 : i64}> : (index, index) -> i1
        %103 = "arith.cmpi"(%16, %14) <{predicate = 5 : i64}> : (index, index) -> i1
        %104 = "arith.andi"(%102, %103) : (i1, i1) -> i1
        "scf.if"(%104) ({
          %105 = "arith.constant"() <{value = 6 : index}> : () -> index
          %106 = "arith.shrsi"(%18, %105) : (index, index) -> index
          %107 = "arith.addi"(%106, %32) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
          "scf.for"(%14, %107, %32) ({
          ^bb0(%bi: index):
            %108 = "arith.constant"() <{value = -64 : index}> : () -> index
            %109 = "arith.muli"(%bi, %108) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
            %110 = "arith.addi"(%109, %n) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
            %111 = "arith.addi"(%110, %108) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
            %112 = "arith.cmpi"(%111, %14) <{predicate = 5 : i64}> : (index, index) -> i1
            %113 = "arith.constant"() <{value = 1152921504606846976 : index}> : () -> index
            %114 = "arith.select"(%112, %14, %113) : (i1, index, index) -> index
            %115 = "arith.constant"() <{value = -1152921504606846976 : index}> : () -> index
            %116 = "arith.select"(%112, %taps, %115) : (i1, index, index) -> index
            %117 = "arith.maxsi"(%114, %14) : (index, index) -> index
            %118 = "arith.cmpi"(%117, %116) <{predicate = 2 : i64}> : (index, index) -> i1
            %119 = "arith.select"(%118, %117, %14) : (i1, index, index) -> index
            %120 = "arith.select"(%118, %116, %14) : (i1, index, index) -> index
            %121 = "arith.cmpi"(%119, %120) <{predicate = 2 : i64}> : (index, index) -> i1
            "scf.if"(%121) ({
              "scf.for"(%119, %120, %32) ({
              ^bb0(%ck1: index):
                %122 = "arith.constant"() <{value = 64 : index}> : () -> index
                %123 = "arith.muli"(%bi, %122) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
                "polly.copy"(%123, %ck1) <{statement = @S0, names = ["i", "k"], lanes = array<i64: 64, 1, 0>, unroll = [], staged = [], apart = array<i64>, operandSegmentSizes = array<i32: 2, 0>}> : (index, index) -> ()
                "scf.yield"() : () -> ()
              }) {polly.entered} : (index, index, index) -> ()
              "scf.yield"() : () -> ()
            }, {
            }) : (i1) -> ()
            %124 = "arith.subi"(%taps, %32) <{overflowFlags = #arith.overflow<none>}> : (index, index) -> index
            %125 = "arith.cmpi"(%120, %taps) <{predicate = 2 : i64}> : (index, index) -> i1
            "scf.if"(%125) ({
              %126 = "arith.addi"(%124, %32) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
              %127 = "vector.create_mask"(%110) : (index) -> vector<64xi1>
              "scf.for"(%120, %126, %32) ({
              ^bb0(%ck: index):
                %128 = "arith.constant"() <{value = 64 : index}> : () -> index
                %129 = "arith.muli"(%bi, %128) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
                "polly.copy"(%129, %ck, %127) <{statement = @S0, names = ["i", "k"], lanes = array<i64: 64, 1, 0>, unroll = [], staged = [], apart = array<i64>, operandSegmentSizes = array<i32: 2, 1>}> : (index, index, vector<64xi1>) -> ()
                "scf.yield"() : () -> ()
              }) {polly.entered} : (index, index, index) -> ()
              "scf.yield"() : () -> ()
            }, {
            }) : (i1) -> ()
            "scf.yield"() : () -> ()
          }) {polly.entered} : (index, index, index) -> ()
          "scf.yield"() : () -> ()
        }, {
        }) : (i1) -> ()
      }) : () -> ()
      "scf.yield"() : () -> ()
    }, {
      "scf.for"(%0, %n, %1) ({
      ^bb0(%i: index):
        "scf.for"(%2, %taps, %3) ({
        ^bb0(%k: index):
          %weight_1 = "memref.load"(%w, %k) <{nontemporal = false}> : (memref<?xf32>, index) -> f32
          %130 = "arith.addi"(%i, %k) <{overflowFlags = #arith.overflow<nsw>}> : (index, index) -> index
          %sample_1 = "memref.load"(%x, %130) <{nontemporal = false}> : (memref<?xf32>, index) -> f32
          %old_1 = "memref.load"(%y, %i) <{nontemporal = false}> : (memref<?xf32>, index) -> f32
          %product_1 = "arith.mulf"(%weight_1, %sample_1) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
          %new_1 = "arith.addf"(%old_1, %product_1) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
          "memref.store"(%new_1, %y, %i) <{nontemporal = false}> : (f32, memref<?xf32>, index) -> ()
          "scf.yield"() : () -> ()
        }) : (index, index, index) -> ()
        "scf.yield"() : () -> ()
      }) : (index, index, index) -> ()
      "scf.yield"() : () -> ()
    }) : (i1) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) {vd.target = {triple = "x86_64-unknown-linux-gnu", cpu = "haswell", vector_bits = 256 : i64, vector_registers = 16 : i64, l1_bytes = 32768 : i64, l2_bytes = 262144 : i64, l3_bytes = 8388608 : i64, vector_math = "libmvec-2.36", threads = 1 : i64}, vd.remarks = ["examples/correlate.mlir:3:3: S0 vectorised i by 64"]} : () -> ()
