#map = affine_map<(d0, d1) -> (d0)>
#map1 = affine_map<(d0, d1) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d0, 0)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map5 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map6 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map7 = affine_map<(d0, d1) -> (0, d1)>
module {
  func.func @main(%arg0: tensor<48xi64>, %arg1: tensor<48x128xf32>, %arg2: tensor<1000x128xf32>, %arg3: tensor<128xf32>, %arg4: tensor<128xf32>, %arg5: tensor<384x128xf32>, %arg6: tensor<384xf32>, %arg7: tensor<128x128xf32>, %arg8: tensor<128xf32>, %arg9: tensor<128xf32>, %arg10: tensor<128xf32>, %arg11: tensor<512x128xf32>, %arg12: tensor<512xf32>, %arg13: tensor<128x512xf32>, %arg14: tensor<128xf32>, %arg15: tensor<128xf32>, %arg16: tensor<128xf32>, %arg17: tensor<384x128xf32>, %arg18: tensor<384xf32>, %arg19: tensor<128x128xf32>, %arg20: tensor<128xf32>, %arg21: tensor<128xf32>, %arg22: tensor<128xf32>, %arg23: tensor<512x128xf32>, %arg24: tensor<512xf32>, %arg25: tensor<128x512xf32>, %arg26: tensor<128xf32>, %arg27: tensor<10x128xf32>, %arg28: tensor<10xf32>) -> tensor<1x10xf32> {
    %c0_i64 = arith.constant 0 : i64
    %c1000 = arith.constant 1000 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %cst_2 = arith.constant 1.000000e+00 : f32
    %cst_3 = arith.constant 5.000000e-01 : f32
    %cst_4 = arith.constant 0.17677669529663689 : f64
    %cst_5 = arith.constant 1.000000e-05 : f64
    %cst_6 = arith.constant 1.280000e+02 : f64
    %cst_7 = arith.constant 1.280000e+02 : f32
    %cst_8 = arith.constant 1.41421354 : f32
    %cst_9 = arith.constant 4.800000e+01 : f32
    %0 = tensor.empty() : tensor<48x128xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<48xi64>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: i64, %out: f32):
      %140 = arith.index_cast %in : i64 to index
      %141 = linalg.index 1 : index
      %142 = arith.cmpi slt, %140, %c1000 : index
      cf.assert %142, "index must be smaller than dim size"
      %143 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %143, "index must be larger or equal to 0"
      %extracted = tensor.extract %arg2[%140, %141] : tensor<1000x128xf32>
      linalg.yield %extracted : f32
    } -> tensor<48x128xf32>
    %2 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%1, %arg1 : tensor<48x128xf32>, tensor<48x128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %3 = tensor.empty() : tensor<48x128xf64>
    %4 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<48x128xf32>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f32, %out: f64):
      %140 = arith.extf %in : f32 to f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %5 = tensor.empty() : tensor<48x1xf64>
    %6 = linalg.fill ins(%cst : f64) outs(%5 : tensor<48x1xf64>) -> tensor<48x1xf64>
    %7 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%4 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %8 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%7 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %9 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%4, %8 : tensor<48x128xf64>, tensor<48x1xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.subf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %10 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%9, %9 : tensor<48x128xf64>, tensor<48x128xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.mulf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %11 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%10 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %12 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%11 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %13 = tensor.empty() : tensor<48x1xf32>
    %14 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%12 : tensor<48x1xf64>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %140 = arith.truncf %in : f64 to f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %15 = linalg.fill ins(%cst_0 : f32) outs(%13 : tensor<48x1xf32>) -> tensor<48x1xf32>
    %16 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<48x128xf32>) outs(%15 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %17 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%16 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_7 : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %18 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%14 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.truncf %cst_5 : f64 to f32
      %141 = arith.addf %in, %140 : f32
      linalg.yield %141 : f32
    } -> tensor<48x1xf32>
    %19 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%18 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = math.rsqrt %in : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %20 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%2, %17 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.subf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %21 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%20, %19 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %22 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%21, %arg3 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %23 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%22, %arg4 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %24 = tensor.empty() : tensor<128x384xf32>
    %transposed = linalg.transpose ins(%arg5 : tensor<384x128xf32>) outs(%24 : tensor<128x384xf32>) permutation = [1, 0] 
    %25 = tensor.empty() : tensor<48x384xf32>
    %26 = linalg.fill ins(%cst_0 : f32) outs(%25 : tensor<48x384xf32>) -> tensor<48x384xf32>
    %27 = linalg.matmul ins(%23, %transposed : tensor<48x128xf32>, tensor<128x384xf32>) outs(%26 : tensor<48x384xf32>) -> tensor<48x384xf32>
    %28 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%27, %arg6 : tensor<48x384xf32>, tensor<384xf32>) outs(%25 : tensor<48x384xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x384xf32>
    %extracted_slice = tensor.extract_slice %28[0, 0] [48, 128] [1, 1] : tensor<48x384xf32> to tensor<48x128xf32>
    %extracted_slice_10 = tensor.extract_slice %28[0, 128] [48, 128] [1, 1] : tensor<48x384xf32> to tensor<48x128xf32>
    %extracted_slice_11 = tensor.extract_slice %28[0, 256] [48, 128] [1, 1] : tensor<48x384xf32> to tensor<48x128xf32>
    %expanded = tensor.expand_shape %extracted_slice [[0], [1, 2]] output_shape [48, 4, 32] : tensor<48x128xf32> into tensor<48x4x32xf32>
    %29 = tensor.empty() : tensor<4x48x32xf32>
    %transposed_12 = linalg.transpose ins(%expanded : tensor<48x4x32xf32>) outs(%29 : tensor<4x48x32xf32>) permutation = [1, 0, 2] 
    %expanded_13 = tensor.expand_shape %extracted_slice_10 [[0], [1, 2]] output_shape [48, 4, 32] : tensor<48x128xf32> into tensor<48x4x32xf32>
    %expanded_14 = tensor.expand_shape %extracted_slice_11 [[0], [1, 2]] output_shape [48, 4, 32] : tensor<48x128xf32> into tensor<48x4x32xf32>
    %transposed_15 = linalg.transpose ins(%expanded_14 : tensor<48x4x32xf32>) outs(%29 : tensor<4x48x32xf32>) permutation = [1, 0, 2] 
    %30 = tensor.empty() : tensor<4x32x48xf32>
    %transposed_16 = linalg.transpose ins(%expanded_13 : tensor<48x4x32xf32>) outs(%30 : tensor<4x32x48xf32>) permutation = [1, 2, 0] 
    %31 = tensor.empty() : tensor<4x48x48xf32>
    %32 = linalg.fill ins(%cst_0 : f32) outs(%31 : tensor<4x48x48xf32>) -> tensor<4x48x48xf32>
    %33 = linalg.batch_matmul ins(%transposed_12, %transposed_16 : tensor<4x48x32xf32>, tensor<4x32x48xf32>) outs(%32 : tensor<4x48x48xf32>) -> tensor<4x48x48xf32>
    %34 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%33 : tensor<4x48x48xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.truncf %cst_4 : f64 to f32
      %141 = arith.mulf %in, %140 : f32
      linalg.yield %141 : f32
    } -> tensor<4x48x48xf32>
    %35 = tensor.empty() : tensor<4x48xi64>
    %36 = linalg.fill ins(%c0_i64 : i64) outs(%35 : tensor<4x48xi64>) -> tensor<4x48xi64>
    %37 = tensor.empty() : tensor<4x48xf32>
    %38 = linalg.fill ins(%cst_1 : f32) outs(%37 : tensor<4x48xf32>) -> tensor<4x48xf32>
    %39:2 = linalg.generic {indexing_maps = [#map4, #map5, #map5], iterator_types = ["parallel", "parallel", "reduction"]} ins(%34 : tensor<4x48x48xf32>) outs(%38, %36 : tensor<4x48xf32>, tensor<4x48xi64>) {
    ^bb0(%in: f32, %out: f32, %out_39: i64):
      %140 = linalg.index 2 : index
      %141 = arith.index_cast %140 : index to i64
      %142 = arith.maximumf %in, %out : f32
      %143 = arith.cmpf ogt, %in, %out : f32
      %144 = arith.select %143, %141, %out_39 : i64
      linalg.yield %142, %144 : f32, i64
    } -> (tensor<4x48xf32>, tensor<4x48xi64>)
    %expanded_17 = tensor.expand_shape %39#0 [[0], [1, 2]] output_shape [4, 48, 1] : tensor<4x48xf32> into tensor<4x48x1xf32>
    %40 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%34, %expanded_17 : tensor<4x48x48xf32>, tensor<4x48x1xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.subf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x48xf32>
    %41 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%40 : tensor<4x48x48xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = math.exp %in : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x48xf32>
    %42 = tensor.empty() : tensor<4x48x1xf32>
    %43 = linalg.fill ins(%cst_0 : f32) outs(%42 : tensor<4x48x1xf32>) -> tensor<4x48x1xf32>
    %44 = linalg.generic {indexing_maps = [#map4, #map6], iterator_types = ["parallel", "parallel", "reduction"]} ins(%41 : tensor<4x48x48xf32>) outs(%43 : tensor<4x48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x1xf32>
    %45 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%41, %44 : tensor<4x48x48xf32>, tensor<4x48x1xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.divf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x48xf32>
    %46 = linalg.fill ins(%cst_0 : f32) outs(%29 : tensor<4x48x32xf32>) -> tensor<4x48x32xf32>
    %47 = linalg.batch_matmul ins(%45, %transposed_15 : tensor<4x48x48xf32>, tensor<4x48x32xf32>) outs(%46 : tensor<4x48x32xf32>) -> tensor<4x48x32xf32>
    %48 = tensor.empty() : tensor<48x4x32xf32>
    %transposed_18 = linalg.transpose ins(%47 : tensor<4x48x32xf32>) outs(%48 : tensor<48x4x32xf32>) permutation = [1, 0, 2] 
    %collapsed = tensor.collapse_shape %transposed_18 [[0], [1, 2]] : tensor<48x4x32xf32> into tensor<48x128xf32>
    %49 = tensor.empty() : tensor<128x128xf32>
    %transposed_19 = linalg.transpose ins(%arg7 : tensor<128x128xf32>) outs(%49 : tensor<128x128xf32>) permutation = [1, 0] 
    %50 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<48x128xf32>) -> tensor<48x128xf32>
    %51 = linalg.matmul ins(%collapsed, %transposed_19 : tensor<48x128xf32>, tensor<128x128xf32>) outs(%50 : tensor<48x128xf32>) -> tensor<48x128xf32>
    %52 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%51, %arg8 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %53 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%2, %52 : tensor<48x128xf32>, tensor<48x128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %54 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%53 : tensor<48x128xf32>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f32, %out: f64):
      %140 = arith.extf %in : f32 to f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %55 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%54 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %56 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%55 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %57 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%54, %56 : tensor<48x128xf64>, tensor<48x1xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.subf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %58 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%57, %57 : tensor<48x128xf64>, tensor<48x128xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.mulf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %59 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%58 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %60 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%59 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %61 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%60 : tensor<48x1xf64>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %140 = arith.truncf %in : f64 to f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %62 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%53 : tensor<48x128xf32>) outs(%15 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %63 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%62 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_7 : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %64 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%61 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.truncf %cst_5 : f64 to f32
      %141 = arith.addf %in, %140 : f32
      linalg.yield %141 : f32
    } -> tensor<48x1xf32>
    %65 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%64 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = math.rsqrt %in : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %66 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%53, %63 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.subf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %67 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%66, %65 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %68 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%67, %arg9 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %69 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%68, %arg10 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %70 = tensor.empty() : tensor<128x512xf32>
    %transposed_20 = linalg.transpose ins(%arg11 : tensor<512x128xf32>) outs(%70 : tensor<128x512xf32>) permutation = [1, 0] 
    %71 = tensor.empty() : tensor<48x512xf32>
    %72 = linalg.fill ins(%cst_0 : f32) outs(%71 : tensor<48x512xf32>) -> tensor<48x512xf32>
    %73 = linalg.matmul ins(%69, %transposed_20 : tensor<48x128xf32>, tensor<128x512xf32>) outs(%72 : tensor<48x512xf32>) -> tensor<48x512xf32>
    %74 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%73, %arg12 : tensor<48x512xf32>, tensor<512xf32>) outs(%71 : tensor<48x512xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x512xf32>
    %75 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%74 : tensor<48x512xf32>) outs(%71 : tensor<48x512xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_8 : f32
      %141 = math.erf %140 : f32
      %142 = arith.addf %141, %cst_2 : f32
      %143 = arith.mulf %142, %cst_3 : f32
      %144 = arith.mulf %in, %143 : f32
      linalg.yield %144 : f32
    } -> tensor<48x512xf32>
    %76 = tensor.empty() : tensor<512x128xf32>
    %transposed_21 = linalg.transpose ins(%arg13 : tensor<128x512xf32>) outs(%76 : tensor<512x128xf32>) permutation = [1, 0] 
    %77 = linalg.matmul ins(%75, %transposed_21 : tensor<48x512xf32>, tensor<512x128xf32>) outs(%50 : tensor<48x128xf32>) -> tensor<48x128xf32>
    %78 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%77, %arg14 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %79 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%53, %78 : tensor<48x128xf32>, tensor<48x128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %80 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%79 : tensor<48x128xf32>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f32, %out: f64):
      %140 = arith.extf %in : f32 to f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %81 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%80 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %82 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%81 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %83 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%80, %82 : tensor<48x128xf64>, tensor<48x1xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.subf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %84 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%83, %83 : tensor<48x128xf64>, tensor<48x128xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.mulf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %85 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%84 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %86 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%85 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %87 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%86 : tensor<48x1xf64>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %140 = arith.truncf %in : f64 to f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %88 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%79 : tensor<48x128xf32>) outs(%15 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %89 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%88 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_7 : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %90 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%87 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.truncf %cst_5 : f64 to f32
      %141 = arith.addf %in, %140 : f32
      linalg.yield %141 : f32
    } -> tensor<48x1xf32>
    %91 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%90 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = math.rsqrt %in : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %92 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%79, %89 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.subf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %93 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%92, %91 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %94 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%93, %arg15 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %95 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%94, %arg16 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %transposed_22 = linalg.transpose ins(%arg17 : tensor<384x128xf32>) outs(%24 : tensor<128x384xf32>) permutation = [1, 0] 
    %96 = linalg.matmul ins(%95, %transposed_22 : tensor<48x128xf32>, tensor<128x384xf32>) outs(%26 : tensor<48x384xf32>) -> tensor<48x384xf32>
    %97 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%96, %arg18 : tensor<48x384xf32>, tensor<384xf32>) outs(%25 : tensor<48x384xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x384xf32>
    %extracted_slice_23 = tensor.extract_slice %97[0, 0] [48, 128] [1, 1] : tensor<48x384xf32> to tensor<48x128xf32>
    %extracted_slice_24 = tensor.extract_slice %97[0, 128] [48, 128] [1, 1] : tensor<48x384xf32> to tensor<48x128xf32>
    %extracted_slice_25 = tensor.extract_slice %97[0, 256] [48, 128] [1, 1] : tensor<48x384xf32> to tensor<48x128xf32>
    %expanded_26 = tensor.expand_shape %extracted_slice_23 [[0], [1, 2]] output_shape [48, 4, 32] : tensor<48x128xf32> into tensor<48x4x32xf32>
    %transposed_27 = linalg.transpose ins(%expanded_26 : tensor<48x4x32xf32>) outs(%29 : tensor<4x48x32xf32>) permutation = [1, 0, 2] 
    %expanded_28 = tensor.expand_shape %extracted_slice_24 [[0], [1, 2]] output_shape [48, 4, 32] : tensor<48x128xf32> into tensor<48x4x32xf32>
    %expanded_29 = tensor.expand_shape %extracted_slice_25 [[0], [1, 2]] output_shape [48, 4, 32] : tensor<48x128xf32> into tensor<48x4x32xf32>
    %transposed_30 = linalg.transpose ins(%expanded_29 : tensor<48x4x32xf32>) outs(%29 : tensor<4x48x32xf32>) permutation = [1, 0, 2] 
    %transposed_31 = linalg.transpose ins(%expanded_28 : tensor<48x4x32xf32>) outs(%30 : tensor<4x32x48xf32>) permutation = [1, 2, 0] 
    %98 = linalg.batch_matmul ins(%transposed_27, %transposed_31 : tensor<4x48x32xf32>, tensor<4x32x48xf32>) outs(%32 : tensor<4x48x48xf32>) -> tensor<4x48x48xf32>
    %99 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%98 : tensor<4x48x48xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.truncf %cst_4 : f64 to f32
      %141 = arith.mulf %in, %140 : f32
      linalg.yield %141 : f32
    } -> tensor<4x48x48xf32>
    %100:2 = linalg.generic {indexing_maps = [#map4, #map5, #map5], iterator_types = ["parallel", "parallel", "reduction"]} ins(%99 : tensor<4x48x48xf32>) outs(%38, %36 : tensor<4x48xf32>, tensor<4x48xi64>) {
    ^bb0(%in: f32, %out: f32, %out_39: i64):
      %140 = linalg.index 2 : index
      %141 = arith.index_cast %140 : index to i64
      %142 = arith.maximumf %in, %out : f32
      %143 = arith.cmpf ogt, %in, %out : f32
      %144 = arith.select %143, %141, %out_39 : i64
      linalg.yield %142, %144 : f32, i64
    } -> (tensor<4x48xf32>, tensor<4x48xi64>)
    %expanded_32 = tensor.expand_shape %100#0 [[0], [1, 2]] output_shape [4, 48, 1] : tensor<4x48xf32> into tensor<4x48x1xf32>
    %101 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%99, %expanded_32 : tensor<4x48x48xf32>, tensor<4x48x1xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.subf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x48xf32>
    %102 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%101 : tensor<4x48x48xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = math.exp %in : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x48xf32>
    %103 = linalg.generic {indexing_maps = [#map4, #map6], iterator_types = ["parallel", "parallel", "reduction"]} ins(%102 : tensor<4x48x48xf32>) outs(%43 : tensor<4x48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x1xf32>
    %104 = linalg.generic {indexing_maps = [#map4, #map6, #map4], iterator_types = ["parallel", "parallel", "parallel"]} ins(%102, %103 : tensor<4x48x48xf32>, tensor<4x48x1xf32>) outs(%31 : tensor<4x48x48xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.divf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<4x48x48xf32>
    %105 = linalg.batch_matmul ins(%104, %transposed_30 : tensor<4x48x48xf32>, tensor<4x48x32xf32>) outs(%46 : tensor<4x48x32xf32>) -> tensor<4x48x32xf32>
    %transposed_33 = linalg.transpose ins(%105 : tensor<4x48x32xf32>) outs(%48 : tensor<48x4x32xf32>) permutation = [1, 0, 2] 
    %collapsed_34 = tensor.collapse_shape %transposed_33 [[0], [1, 2]] : tensor<48x4x32xf32> into tensor<48x128xf32>
    %transposed_35 = linalg.transpose ins(%arg19 : tensor<128x128xf32>) outs(%49 : tensor<128x128xf32>) permutation = [1, 0] 
    %106 = linalg.matmul ins(%collapsed_34, %transposed_35 : tensor<48x128xf32>, tensor<128x128xf32>) outs(%50 : tensor<48x128xf32>) -> tensor<48x128xf32>
    %107 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%106, %arg20 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %108 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%79, %107 : tensor<48x128xf32>, tensor<48x128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %109 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%108 : tensor<48x128xf32>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f32, %out: f64):
      %140 = arith.extf %in : f32 to f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %110 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%109 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %111 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%110 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %112 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%109, %111 : tensor<48x128xf64>, tensor<48x1xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.subf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %113 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%112, %112 : tensor<48x128xf64>, tensor<48x128xf64>) outs(%3 : tensor<48x128xf64>) {
    ^bb0(%in: f64, %in_39: f64, %out: f64):
      %140 = arith.mulf %in, %in_39 : f64
      linalg.yield %140 : f64
    } -> tensor<48x128xf64>
    %114 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%113 : tensor<48x128xf64>) outs(%6 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.addf %in, %out : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %115 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%114 : tensor<48x1xf64>) outs(%5 : tensor<48x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %140 = arith.divf %in, %cst_6 : f64
      linalg.yield %140 : f64
    } -> tensor<48x1xf64>
    %116 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%115 : tensor<48x1xf64>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %140 = arith.truncf %in : f64 to f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %117 = linalg.generic {indexing_maps = [#map1, #map2], iterator_types = ["parallel", "reduction"]} ins(%108 : tensor<48x128xf32>) outs(%15 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %118 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%117 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_7 : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %119 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%116 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.truncf %cst_5 : f64 to f32
      %141 = arith.addf %in, %140 : f32
      linalg.yield %141 : f32
    } -> tensor<48x1xf32>
    %120 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%119 : tensor<48x1xf32>) outs(%13 : tensor<48x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = math.rsqrt %in : f32
      linalg.yield %140 : f32
    } -> tensor<48x1xf32>
    %121 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%108, %118 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.subf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %122 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel"]} ins(%121, %120 : tensor<48x128xf32>, tensor<48x1xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %123 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%122, %arg21 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.mulf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %124 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%123, %arg22 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %transposed_36 = linalg.transpose ins(%arg23 : tensor<512x128xf32>) outs(%70 : tensor<128x512xf32>) permutation = [1, 0] 
    %125 = linalg.matmul ins(%124, %transposed_36 : tensor<48x128xf32>, tensor<128x512xf32>) outs(%72 : tensor<48x512xf32>) -> tensor<48x512xf32>
    %126 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%125, %arg24 : tensor<48x512xf32>, tensor<512xf32>) outs(%71 : tensor<48x512xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x512xf32>
    %127 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%126 : tensor<48x512xf32>) outs(%71 : tensor<48x512xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_8 : f32
      %141 = math.erf %140 : f32
      %142 = arith.addf %141, %cst_2 : f32
      %143 = arith.mulf %142, %cst_3 : f32
      %144 = arith.mulf %in, %143 : f32
      linalg.yield %144 : f32
    } -> tensor<48x512xf32>
    %transposed_37 = linalg.transpose ins(%arg25 : tensor<128x512xf32>) outs(%76 : tensor<512x128xf32>) permutation = [1, 0] 
    %128 = linalg.matmul ins(%127, %transposed_37 : tensor<48x512xf32>, tensor<512x128xf32>) outs(%50 : tensor<48x128xf32>) -> tensor<48x128xf32>
    %129 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%128, %arg26 : tensor<48x128xf32>, tensor<128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %130 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%108, %129 : tensor<48x128xf32>, tensor<48x128xf32>) outs(%0 : tensor<48x128xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<48x128xf32>
    %131 = tensor.empty() : tensor<1x128xf32>
    %132 = linalg.fill ins(%cst_0 : f32) outs(%131 : tensor<1x128xf32>) -> tensor<1x128xf32>
    %133 = linalg.generic {indexing_maps = [#map1, #map7], iterator_types = ["reduction", "parallel"]} ins(%130 : tensor<48x128xf32>) outs(%132 : tensor<1x128xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.addf %in, %out : f32
      linalg.yield %140 : f32
    } -> tensor<1x128xf32>
    %134 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel"]} ins(%133 : tensor<1x128xf32>) outs(%131 : tensor<1x128xf32>) {
    ^bb0(%in: f32, %out: f32):
      %140 = arith.divf %in, %cst_9 : f32
      linalg.yield %140 : f32
    } -> tensor<1x128xf32>
    %135 = tensor.empty() : tensor<128x10xf32>
    %transposed_38 = linalg.transpose ins(%arg27 : tensor<10x128xf32>) outs(%135 : tensor<128x10xf32>) permutation = [1, 0] 
    %136 = tensor.empty() : tensor<1x10xf32>
    %137 = linalg.fill ins(%cst_0 : f32) outs(%136 : tensor<1x10xf32>) -> tensor<1x10xf32>
    %138 = linalg.matmul ins(%134, %transposed_38 : tensor<1x128xf32>, tensor<128x10xf32>) outs(%137 : tensor<1x10xf32>) -> tensor<1x10xf32>
    %139 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel"]} ins(%138, %arg28 : tensor<1x10xf32>, tensor<10xf32>) outs(%136 : tensor<1x10xf32>) {
    ^bb0(%in: f32, %in_39: f32, %out: f32):
      %140 = arith.addf %in, %in_39 : f32
      linalg.yield %140 : f32
    } -> tensor<1x10xf32>
    return %139 : tensor<1x10xf32>
  }
}
