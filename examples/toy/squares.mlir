// The output of `toyc squares.toy --emit=affine --ir`.
builtin.module {
  func.func @main() {
    %0 = memref.alloc() : memref<2x2xf64>
    %1 = memref.alloc() : memref<2x2xf64>
    %2 = memref.alloc() : memref<2x2xf64>
    %3 = arith.constant 1.000000e+01 : f64
    %4 = arith.constant 2.000000e+01 : f64
    %5 = arith.constant 3.000000e+01 : f64
    %6 = arith.constant 4.000000e+01 : f64
    %7 = memref.alloc() : memref<2x2xf64>
    %8 = arith.constant 1.500000e+00 : f64
    %9 = arith.constant 2.000000e+00 : f64
    %10 = arith.constant 3.000000e+00 : f64
    %11 = arith.constant 4.000000e+00 : f64
    %12 = memref.alloc() : memref<2x2xf64>
    affine.store %8, %12[0, 0] : memref<2x2xf64>
    affine.store %9, %12[0, 1] : memref<2x2xf64>
    affine.store %10, %12[1, 0] : memref<2x2xf64>
    affine.store %11, %12[1, 1] : memref<2x2xf64>
    affine.store %3, %7[0, 0] : memref<2x2xf64>
    affine.store %4, %7[0, 1] : memref<2x2xf64>
    affine.store %5, %7[1, 0] : memref<2x2xf64>
    affine.store %6, %7[1, 1] : memref<2x2xf64>
    affine.for %13 = 0 to 2 {
      affine.for %14 = 0 to 2 {
        %15 = affine.load %12[%13, %14] : memref<2x2xf64>
        %16 = affine.load %12[%13, %14] : memref<2x2xf64>
        %17 = arith.mulf %15, %16 : f64
        affine.store %17, %2[%13, %14] : memref<2x2xf64>
      }
    }
    affine.for %18 = 0 to 2 {
      affine.for %19 = 0 to 2 {
        %20 = affine.load %7[%19, %18] : memref<2x2xf64>
        affine.store %20, %1[%18, %19] : memref<2x2xf64>
      }
    }
    affine.for %21 = 0 to 2 {
      affine.for %22 = 0 to 2 {
        %23 = affine.load %2[%21, %22] : memref<2x2xf64>
        %24 = affine.load %1[%21, %22] : memref<2x2xf64>
        %25 = arith.addf %23, %24 : f64
        affine.store %25, %0[%21, %22] : memref<2x2xf64>
      }
    }
    %26 = affine.load %0[0, 0] : memref<2x2xf64>
    %27 = affine.load %0[0, 1] : memref<2x2xf64>
    %28 = affine.load %0[1, 0] : memref<2x2xf64>
    %29 = affine.load %0[1, 1] : memref<2x2xf64>
    printf.print_format "[[{}, {}], [{}, {}]]", %26 : f64, %27 : f64, %28 : f64, %29 : f64
    memref.dealloc %12 : memref<2x2xf64>
    memref.dealloc %7 : memref<2x2xf64>
    memref.dealloc %2 : memref<2x2xf64>
    memref.dealloc %1 : memref<2x2xf64>
    memref.dealloc %0 : memref<2x2xf64>
    func.return
  }
}
