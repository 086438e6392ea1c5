builtin.module attributes {vd.target = {triple = "x86_64-unknown-linux-gnu", cpu = "haswell", vector_bits = 256 : i64, vector_registers = 16 : i64, l1_bytes = 32768 : i64, l2_bytes = 262144 : i64, l3_bytes = 8388608 : i64, vector_math = "libmvec-2.36", threads = 1 : i64}, vd.remarks = ["examples/correlate.mlir:3:3: S0 vectorised i by 64"]} {
  func.func @correlate(%n: index, %taps: index, %w: memref<?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
    %0 = arith.constant 0 : index
    %1 = arith.constant 1 : index
    %2 = arith.constant 0 : index
    %3 = arith.constant 1 : index
    %4 = arith.constant 1099511627776 : index
    %5 = arith.addi %n, %4 : index
    %6 = arith.constant 2199023255552 : index
    %7 = arith.cmpi ule, %5, %6 : index
    %8 = arith.addi %taps, %4 : index
    %9 = arith.cmpi ule, %8, %6 : index
    %10, %11, %12, %13 = memref.extract_strided_metadata %w : memref<?xf32> -> memref<f32>, index, index, index
    %14 = arith.constant 0 : index
    %15 = arith.constant -1 : index
    %16 = arith.addi %taps, %15 overflow<nsw> : index
    %17 = arith.cmpi sge, %16, %14 : index
    %18 = arith.addi %n, %15 overflow<nsw> : index
    %19 = arith.cmpi sge, %18, %14 : index
    %20 = arith.andi %17, %19 : i1
    %21 = arith.constant 17592186044416 : index
    %22 = arith.select %20, %14, %21 : index
    %23 = arith.constant -17592186044416 : index
    %24 = arith.select %20, %16, %23 : index
    %25 = arith.cmpi sle, %22, %24 : index
    %26 = arith.muli %22, %13 : index
    %27 = arith.muli %24, %13 : index
    %28 = arith.minsi %26, %27 : index
    %29 = arith.maxsi %26, %27 : index
    %30 = arith.addi %11, %28 : index
    %31 = arith.addi %11, %29 : index
    %32 = arith.constant 1 : index
    %33 = arith.addi %31, %32 : index
    %34 = memref.extract_aligned_pointer_as_index %w : memref<?xf32> -> index
    %35 = arith.constant 4 : index
    %36 = arith.muli %30, %35 : index
    %37 = arith.addi %34, %36 : index
    %38 = memref.extract_aligned_pointer_as_index %w : memref<?xf32> -> index
    %39 = arith.muli %33, %35 : index
    %40 = arith.addi %38, %39 : index
    %41, %42, %43, %44 = memref.extract_strided_metadata %x : memref<?xf32> -> memref<f32>, index, index, index
    %45 = arith.addi %taps, %n overflow<nsw> : index
    %46 = arith.constant -2 : index
    %47 = arith.addi %45, %46 overflow<nsw> : index
    %48 = arith.select %20, %14, %21 : index
    %49 = arith.select %20, %47, %23 : index
    %50 = arith.cmpi sle, %48, %49 : index
    %51 = arith.muli %48, %44 : index
    %52 = arith.muli %49, %44 : index
    %53 = arith.minsi %51, %52 : index
    %54 = arith.maxsi %51, %52 : index
    %55 = arith.addi %42, %53 : index
    %56 = arith.addi %42, %54 : index
    %57 = arith.addi %56, %32 : index
    %58 = memref.extract_aligned_pointer_as_index %x : memref<?xf32> -> index
    %59 = arith.muli %55, %35 : index
    %60 = arith.addi %58, %59 : index
    %61 = memref.extract_aligned_pointer_as_index %x : memref<?xf32> -> index
    %62 = arith.muli %57, %35 : index
    %63 = arith.addi %61, %62 : index
    %64, %65, %66, %67 = memref.extract_strided_metadata %y : memref<?xf32> -> memref<f32>, index, index, index
    %68 = arith.select %20, %14, %21 : index
    %69 = arith.select %20, %18, %23 : index
    %70 = arith.cmpi sle, %68, %69 : index
    %71 = arith.muli %68, %67 : index
    %72 = arith.muli %69, %67 : index
    %73 = arith.minsi %71, %72 : index
    %74 = arith.maxsi %71, %72 : index
    %75 = arith.addi %65, %73 : index
    %76 = arith.addi %65, %74 : index
    %77 = arith.addi %76, %32 : index
    %78 = memref.extract_aligned_pointer_as_index %y : memref<?xf32> -> index
    %79 = arith.muli %75, %35 : index
    %80 = arith.addi %78, %79 : index
    %81 = memref.extract_aligned_pointer_as_index %y : memref<?xf32> -> index
    %82 = arith.muli %77, %35 : index
    %83 = arith.addi %81, %82 : index
    %84 = arith.cmpi ult, %37, %83 : index
    %85 = arith.cmpi ult, %80, %40 : index
    %86 = arith.andi %25, %70 : i1
    %87 = arith.andi %86, %84 : i1
    %88 = arith.andi %87, %85 : i1
    %89 = arith.constant true
    %90 = arith.xori %88, %89 : i1
    %91 = arith.cmpi ult, %60, %83 : index
    %92 = arith.cmpi ult, %80, %63 : index
    %93 = arith.andi %50, %70 : i1
    %94 = arith.andi %93, %91 : i1
    %95 = arith.andi %94, %92 : i1
    %96 = arith.constant true
    %97 = arith.xori %95, %96 : i1
    %98 = arith.andi %7, %9 : i1
    %99 = arith.andi %90, %97 : i1
    %100 = arith.constant false
    %101 = arith.select %98, %99, %100 : i1
    scf.if %101 {
      polly.code {
        polly.stmt @S0(i, k) at [0, 0, 0] domain "k >= 0 and taps > k and i >= 0 and n > i" {
          %weight = polly.load %w "[k]" : memref<?xf32> -> f32
          %sample = polly.load %x "[i + k]" : memref<?xf32> -> f32
          %old = polly.load %y "[i]" : memref<?xf32> -> f32
          %product = arith.mulf %weight, %sample : f32
          %new = arith.addf %old, %product : f32
          polly.store %new, %y "[i]" : memref<?xf32>, f32
        }
        %102 = arith.cmpi sge, %18, %14 : index
        %103 = arith.cmpi sge, %16, %14 : index
        %104 = arith.andi %102, %103 : i1
        scf.if %104 {
          %105 = arith.constant 6 : index
          %106 = arith.shrsi %18, %105 : index
          %107 = arith.addi %106, %32 overflow<nsw> : index
          scf.for %bi = %14 to %107 step %32 {
            %108 = arith.constant -64 : index
            %109 = arith.muli %bi, %108 overflow<nsw> : index
            %110 = arith.addi %109, %n overflow<nsw> : index
            %111 = arith.addi %110, %108 overflow<nsw> : index
            %112 = arith.cmpi sge, %111, %14 : index
            %113 = arith.constant 1152921504606846976 : index
            %114 = arith.select %112, %14, %113 : index
            %115 = arith.constant -1152921504606846976 : index
            %116 = arith.select %112, %taps, %115 : index
            %117 = arith.maxsi %114, %14 : index
            %118 = arith.cmpi slt, %117, %116 : index
            %119 = arith.select %118, %117, %14 : index
            %120 = arith.select %118, %116, %14 : index
            %121 = arith.cmpi slt, %119, %120 : index
            scf.if %121 {
              scf.for %ck1 = %119 to %120 step %32 {
                %122 = arith.constant 64 : index
                %123 = arith.muli %bi, %122 overflow<nsw> : index
                polly.copy @S0(i = %123, k = %ck1) lanes 64 (i: 1)
              } {polly.entered}
            }
            %124 = arith.subi %taps, %32 : index
            %125 = arith.cmpi slt, %120, %taps : index
            scf.if %125 {
              %126 = arith.addi %124, %32 overflow<nsw> : index
              %127 = vector.create_mask %110 : vector<64xi1>
              scf.for %ck = %120 to %126 step %32 {
                %128 = arith.constant 64 : index
                %129 = arith.muli %bi, %128 overflow<nsw> : index
                polly.copy @S0(i = %129, k = %ck) lanes 64 (i: 1) mask %127
              } {polly.entered}
            }
          } {polly.entered}
        }
      }
    } else {
      scf.for %i = %0 to %n step %1 {
        scf.for %k = %2 to %taps step %3 {
          %weight_1 = memref.load %w[%k] : memref<?xf32>
          %130 = arith.addi %i, %k overflow<nsw> : index
          %sample_1 = memref.load %x[%130] : memref<?xf32>
          %old_1 = memref.load %y[%i] : memref<?xf32>
          %product_1 = arith.mulf %weight_1, %sample_1 : f32
          %new_1 = arith.addf %old_1, %product_1 : f32
          memref.store %new_1, %y[%i] : memref<?xf32>
        }
      }
    }
    func.return
  }
}
