#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d1)>
#map2 = affine_map<(d0, d1) -> (d0, d1)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1) -> (d0)>
#map5 = affine_map<(d0, d1) -> (d0, 0)>
module {
  func.func @main(%arg0: tensor<1x3x64x64xf32>, %arg1: tensor<32x3x3x3xf32>, %arg2: tensor<32xf32>, %arg3: tensor<32x32x3x3xf32>, %arg4: tensor<32xf32>, %arg5: tensor<32x32x3x3xf32>, %arg6: tensor<32xf32>, %arg7: tensor<32x1x3x3xf32>, %arg8: tensor<32xf32>, %arg9: tensor<96x32x1x1xf32>, %arg10: tensor<96xf32>, %arg11: tensor<10x96xf32>, %arg12: tensor<10xf32>) -> tensor<1x10xf32> {
    %c0_i64 = arith.constant 0 : i64
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant 2.560000e+02 : f32
    %padded = tensor.pad %arg0 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg13: index, %arg14: index, %arg15: index, %arg16: index):
      tensor.yield %cst : f32
    } : tensor<1x3x64x64xf32> to tensor<1x3x66x66xf32>
    %0 = tensor.empty() : tensor<1x32x64x64xf32>
    %broadcasted = linalg.broadcast ins(%arg2 : tensor<32xf32>) outs(%0 : tensor<1x32x64x64xf32>) dimensions = [0, 2, 3] 
    %1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded, %arg1 : tensor<1x3x66x66xf32>, tensor<32x3x3x3xf32>) outs(%broadcasted : tensor<1x32x64x64xf32>) -> tensor<1x32x64x64xf32>
    %2 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%1 : tensor<1x32x64x64xf32>) outs(%0 : tensor<1x32x64x64xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.cmpf ugt, %in, %cst : f32
      %39 = arith.select %38, %in, %cst : f32
      linalg.yield %39 : f32
    } -> tensor<1x32x64x64xf32>
    %3 = tensor.empty() : tensor<1x32x32x32xf32>
    %4 = linalg.fill ins(%cst_0 : f32) outs(%3 : tensor<1x32x32x32xf32>) -> tensor<1x32x32x32xf32>
    %5 = tensor.empty() : tensor<2x2xf32>
    %6 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%2, %5 : tensor<1x32x64x64xf32>, tensor<2x2xf32>) outs(%4 : tensor<1x32x32x32xf32>) -> tensor<1x32x32x32xf32>
    %padded_2 = tensor.pad %6 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg13: index, %arg14: index, %arg15: index, %arg16: index):
      tensor.yield %cst : f32
    } : tensor<1x32x32x32xf32> to tensor<1x32x34x34xf32>
    %broadcasted_3 = linalg.broadcast ins(%arg4 : tensor<32xf32>) outs(%3 : tensor<1x32x32x32xf32>) dimensions = [0, 2, 3] 
    %7 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded_2, %arg3 : tensor<1x32x34x34xf32>, tensor<32x32x3x3xf32>) outs(%broadcasted_3 : tensor<1x32x32x32xf32>) -> tensor<1x32x32x32xf32>
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%7 : tensor<1x32x32x32xf32>) outs(%3 : tensor<1x32x32x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.cmpf ugt, %in, %cst : f32
      %39 = arith.select %38, %in, %cst : f32
      linalg.yield %39 : f32
    } -> tensor<1x32x32x32xf32>
    %padded_4 = tensor.pad %8 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg13: index, %arg14: index, %arg15: index, %arg16: index):
      tensor.yield %cst : f32
    } : tensor<1x32x32x32xf32> to tensor<1x32x34x34xf32>
    %broadcasted_5 = linalg.broadcast ins(%arg6 : tensor<32xf32>) outs(%3 : tensor<1x32x32x32xf32>) dimensions = [0, 2, 3] 
    %9 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%padded_4, %arg5 : tensor<1x32x34x34xf32>, tensor<32x32x3x3xf32>) outs(%broadcasted_5 : tensor<1x32x32x32xf32>) -> tensor<1x32x32x32xf32>
    %10 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%6, %9 : tensor<1x32x32x32xf32>, tensor<1x32x32x32xf32>) outs(%3 : tensor<1x32x32x32xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %38 = arith.addf %in, %in_9 : f32
      linalg.yield %38 : f32
    } -> tensor<1x32x32x32xf32>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%10 : tensor<1x32x32x32xf32>) outs(%3 : tensor<1x32x32x32xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.cmpf ugt, %in, %cst : f32
      %39 = arith.select %38, %in, %cst : f32
      linalg.yield %39 : f32
    } -> tensor<1x32x32x32xf32>
    %padded_6 = tensor.pad %11 low[0, 0, 1, 1] high[0, 0, 1, 1] {
    ^bb0(%arg13: index, %arg14: index, %arg15: index, %arg16: index):
      tensor.yield %cst : f32
    } : tensor<1x32x32x32xf32> to tensor<1x32x34x34xf32>
    %12 = tensor.empty() : tensor<1x32x16x16xf32>
    %broadcasted_7 = linalg.broadcast ins(%arg8 : tensor<32xf32>) outs(%12 : tensor<1x32x16x16xf32>) dimensions = [0, 2, 3] 
    %collapsed = tensor.collapse_shape %arg7 [[0, 1], [2], [3]] : tensor<32x1x3x3xf32> into tensor<32x3x3xf32>
    %13 = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>} ins(%padded_6, %collapsed : tensor<1x32x34x34xf32>, tensor<32x3x3xf32>) outs(%broadcasted_7 : tensor<1x32x16x16xf32>) -> tensor<1x32x16x16xf32>
    %14 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%13 : tensor<1x32x16x16xf32>) outs(%12 : tensor<1x32x16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.cmpf ugt, %in, %cst : f32
      %39 = arith.select %38, %in, %cst : f32
      linalg.yield %39 : f32
    } -> tensor<1x32x16x16xf32>
    %15 = tensor.empty() : tensor<1x96x16x16xf32>
    %broadcasted_8 = linalg.broadcast ins(%arg10 : tensor<96xf32>) outs(%15 : tensor<1x96x16x16xf32>) dimensions = [0, 2, 3] 
    %16 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>} ins(%14, %arg9 : tensor<1x32x16x16xf32>, tensor<96x32x1x1xf32>) outs(%broadcasted_8 : tensor<1x96x16x16xf32>) -> tensor<1x96x16x16xf32>
    %17 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%16 : tensor<1x96x16x16xf32>) outs(%15 : tensor<1x96x16x16xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.cmpf ugt, %in, %cst : f32
      %39 = arith.select %38, %in, %cst : f32
      linalg.yield %39 : f32
    } -> tensor<1x96x16x16xf32>
    %18 = tensor.empty() : tensor<1x96xf32>
    %19 = linalg.fill ins(%cst : f32) outs(%18 : tensor<1x96xf32>) -> tensor<1x96xf32>
    %20 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%17 : tensor<1x96x16x16xf32>) outs(%19 : tensor<1x96xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.addf %in, %out : f32
      linalg.yield %38 : f32
    } -> tensor<1x96xf32>
    %21 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel"]} ins(%20 : tensor<1x96xf32>) outs(%18 : tensor<1x96xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.divf %in, %cst_1 : f32
      linalg.yield %38 : f32
    } -> tensor<1x96xf32>
    %22 = tensor.empty() : tensor<96x10xf32>
    %transposed = linalg.transpose ins(%arg11 : tensor<10x96xf32>) outs(%22 : tensor<96x10xf32>) permutation = [1, 0] 
    %23 = tensor.empty() : tensor<1x10xf32>
    %24 = linalg.fill ins(%cst : f32) outs(%23 : tensor<1x10xf32>) -> tensor<1x10xf32>
    %25 = linalg.matmul ins(%21, %transposed : tensor<1x96xf32>, tensor<96x10xf32>) outs(%24 : tensor<1x10xf32>) -> tensor<1x10xf32>
    %26 = linalg.generic {indexing_maps = [#map2, #map3, #map2], iterator_types = ["parallel", "parallel"]} ins(%25, %arg12 : tensor<1x10xf32>, tensor<10xf32>) outs(%23 : tensor<1x10xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %38 = arith.addf %in, %in_9 : f32
      linalg.yield %38 : f32
    } -> tensor<1x10xf32>
    %27 = tensor.empty() : tensor<1xi64>
    %28 = linalg.fill ins(%c0_i64 : i64) outs(%27 : tensor<1xi64>) -> tensor<1xi64>
    %29 = tensor.empty() : tensor<1xf32>
    %30 = linalg.fill ins(%cst_0 : f32) outs(%29 : tensor<1xf32>) -> tensor<1xf32>
    %31:2 = linalg.generic {indexing_maps = [#map2, #map4, #map4], iterator_types = ["parallel", "reduction"]} ins(%26 : tensor<1x10xf32>) outs(%30, %28 : tensor<1xf32>, tensor<1xi64>) {
    ^bb0(%in: f32, %out: f32, %out_9: i64):
      %38 = linalg.index 1 : index
      %39 = arith.index_cast %38 : index to i64
      %40 = arith.maximumf %in, %out : f32
      %41 = arith.cmpf ogt, %in, %out : f32
      %42 = arith.select %41, %39, %out_9 : i64
      linalg.yield %40, %42 : f32, i64
    } -> (tensor<1xf32>, tensor<1xi64>)
    %expanded = tensor.expand_shape %31#0 [[0, 1]] output_shape [1, 1] : tensor<1xf32> into tensor<1x1xf32>
    %32 = linalg.generic {indexing_maps = [#map2, #map5, #map2], iterator_types = ["parallel", "parallel"]} ins(%26, %expanded : tensor<1x10xf32>, tensor<1x1xf32>) outs(%23 : tensor<1x10xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %38 = arith.subf %in, %in_9 : f32
      linalg.yield %38 : f32
    } -> tensor<1x10xf32>
    %33 = linalg.generic {indexing_maps = [#map2, #map2], iterator_types = ["parallel", "parallel"]} ins(%32 : tensor<1x10xf32>) outs(%23 : tensor<1x10xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = math.exp %in : f32
      linalg.yield %38 : f32
    } -> tensor<1x10xf32>
    %34 = tensor.empty() : tensor<1x1xf32>
    %35 = linalg.fill ins(%cst : f32) outs(%34 : tensor<1x1xf32>) -> tensor<1x1xf32>
    %36 = linalg.generic {indexing_maps = [#map2, #map5], iterator_types = ["parallel", "reduction"]} ins(%33 : tensor<1x10xf32>) outs(%35 : tensor<1x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %38 = arith.addf %in, %out : f32
      linalg.yield %38 : f32
    } -> tensor<1x1xf32>
    %37 = linalg.generic {indexing_maps = [#map2, #map5, #map2], iterator_types = ["parallel", "parallel"]} ins(%33, %36 : tensor<1x10xf32>, tensor<1x1xf32>) outs(%23 : tensor<1x10xf32>) {
    ^bb0(%in: f32, %in_9: f32, %out: f32):
      %38 = arith.divf %in, %in_9 : f32
      linalg.yield %38 : f32
    } -> tensor<1x10xf32>
    return %37 : tensor<1x10xf32>
  }
}
