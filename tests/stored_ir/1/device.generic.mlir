"builtin.module"() ({
  "func.func"() <{sym_name = "device", function_type = (vector<4xf32>, i32) -> (vector<4xf32>, vector<4xi8>, vector<4xi1>)}> ({
  ^bb0(%x: vector<4xf32>, %n: i32):
    %0 = "genx.literal"() <{bits = array<i64: -9223372035789422592>, undefined = array<i64>}> : () -> vector<1xi64>
    %1 = "genx.literal"() <{bits = array<i64: 0, 0>, undefined = array<i64: 0, 1>}> : () -> vector<2xi64>
    %2 = "genx.wrconstregion"(%1, %0) <{offset = 0 : i64, vstride = 0 : i64, width = 1 : i64, stride = 1 : i64}> : (vector<2xi64>, vector<1xi64>) -> vector<2xi64>
    %3 = "genx.literal"() <{bits = array<i64: 9205357638345293824>, undefined = array<i64>}> : () -> vector<1xi64>
    %4 = "genx.wrconstregion"(%2, %3) <{offset = 8 : i64, vstride = 0 : i64, width = 1 : i64, stride = 1 : i64}> : (vector<2xi64>, vector<1xi64>) -> vector<2xi64>
    %5 = "vector.bitcast"(%4) : (vector<2xi64>) -> vector<4xf32>
    %p = "amdgpu_lib.pow"(%x, %5) <{fastmath = #arith.fastmath<none>}> : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %s = "vector.broadcast"(%n) : (i32) -> vector<4xi32>
    %6 = "genx.packed"() <{packing = "v", word = 1126253345 : i32}> : () -> vector<4xi32>
    %7 = "genx.constant"(%6) : (vector<4xi32>) -> vector<4xi32>
    %m = "arith.maxsi"(%7, %s) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %t = "arith.trunci"(%m) : (vector<4xi32>) -> vector<4xi8>
    %c = "arith.cmpf"(%p, %x) <{fastmath = #arith.fastmath<none>, predicate = 4 : i64}> : (vector<4xf32>, vector<4xf32>) -> vector<4xi1>
    "func.return"(%p, %t, %c) : (vector<4xf32>, vector<4xi8>, vector<4xi1>) -> ()
  }) : () -> ()
}) : () -> ()
