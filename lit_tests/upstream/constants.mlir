// RUN: vd-opt %s | filecheck %s

// CHECK: "test.op"() {bits = dense<[1.500000e+00, 0xff800000]> : vector<2xf32>}
"test.op"() {bits = dense<[0x3FC00000, 0xFF800000]> : vector<2xf32>} : () -> ()

// CHECK: "test.op"() {zeros = dense<[0.000000e+00, -0.000000e+00]> : vector<2xf64>}
"test.op"() {zeros = dense<[0.0, -0.0]> : vector<2xf64>} : () -> ()
