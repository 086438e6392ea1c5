builtin.module {
  func.func @device(%x: vector<4xf32>, %n: i32) -> (vector<4xf32>, vector<4xi8>, vector<4xi1>) {
    %0 = genx.literal -9223372035789422592 : vector<1xi64>
    %1 = genx.literal undef : vector<2xi64>
    %2 = genx.wrconstregion %0, %1[0] <0, 1, 1> : vector<1xi64> into vector<2xi64>
    %3 = genx.literal 9205357638345293824 : vector<1xi64>
    %4 = genx.wrconstregion %3, %2[8] <0, 1, 1> : vector<1xi64> into vector<2xi64>
    %5 = vector.bitcast %4 : vector<2xi64> to vector<4xf32>
    %p = amdgpu_lib.pow %x, %5 : vector<4xf32>
    %s = vector.broadcast %n : i32 to vector<4xi32>
    %6 = genx.packed v [1, 2, 3, 4] : vector<4xi32>
    %7 = genx.constant %6 : vector<4xi32>
    %m = arith.maxsi %7, %s : vector<4xi32>
    %t = arith.trunci %m : vector<4xi32> to vector<4xi8>
    %c = arith.cmpf olt, %p, %x : vector<4xf32>
    func.return %p, %t, %c : vector<4xf32>, vector<4xi8>, vector<4xi1>
  }
}
