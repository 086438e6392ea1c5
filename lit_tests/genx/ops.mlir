// RUN: xdsl-opt %s | xdsl-opt | filecheck %s
// RUN: xdsl-opt --print-op-generic %s | xdsl-opt | filecheck %s

func.func @round_trip(%v: vector<16xi16>, %offset: i16, %rows: vector<2xi16>, %mask: vector<8xi1>) {
  // CHECK: genx.literal [1.5, -0.0, undef, 0x7F800001] : vector<4xf32>
  %floats = genx.literal [1.5, -0.0, undef, 0x7F800001] : vector<4xf32>
  // CHECK-NEXT: genx.literal 2.0 : vector<2xbf16>
  %splat = genx.literal [2, 2.0] : vector<2xbf16>
  // CHECK-NEXT: genx.literal [1, 0] : vector<2xi1>
  %bits = genx.literal [1, 0] : vector<2xi1>
  // CHECK-NEXT: genx.packed v [-8, 7, 0, 1, 2, 3, 4, 0] : vector<8xi16>
  %signed = genx.packed v [-8, 7, 0, 1, 2, 3, 4, undef] : vector<8xi16>
  // CHECK-NEXT: genx.packed uv [15, 0] : vector<2xi32>
  %unsigned = genx.packed uv [15, 0] : vector<2xi32>
  // CHECK-NEXT: genx.packed vf [0.1328125, -0.0, 31.0, 1.0] : vector<4xf32>
  %restricted = genx.packed vf [0.1328125, -0.0, 31.0, 1.0] : vector<4xf32>
  // CHECK-NEXT: genx.constant %signed : vector<8xi16>
  %loaded = genx.constant %signed : vector<8xi16>
  // CHECK-NEXT: genx.constant_pred %bits : vector<2xi1>
  %flags = genx.constant_pred %bits : vector<2xi1>
  // CHECK-NEXT: genx.rdregion %v[4] <0, 4, 1> : vector<16xi16> -> vector<8xi16>
  %twice = genx.rdregion %v[4] <0, 4, 1> : vector<16xi16> -> vector<8xi16>
  // CHECK-NEXT: genx.rdregion %v[0 + %rows : vector<2xi16>] <0, 4, 1>
  %gathered = genx.rdregion %v[0 + %rows : vector<2xi16>] <0, 4, 1> : vector<16xi16> -> vector<8xi16>
  // CHECK-NEXT: genx.wrregion %loaded, %v[2 + %offset : i16] <0, 8, 1> mask(%mask : vector<8xi1>) : vector<8xi16> into vector<16xi16>
  %written = genx.wrregion %loaded, %v[2 + %offset : i16] <0, 8, 1> mask(%mask : vector<8xi1>) : vector<8xi16> into vector<16xi16>
  // CHECK-NEXT: genx.wrconstregion %signed, %v[2] <0, 8, 2> : vector<8xi16> into vector<16xi16>
  %odd = genx.wrconstregion %signed, %v[2] <0, 8, 2> : vector<8xi16> into vector<16xi16>
  return
}
