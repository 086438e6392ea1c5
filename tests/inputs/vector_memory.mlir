memref.global "private" @grid : memref<4x5xf32> = dense<[[0.0, 1.0, 2.0, 3.0, 4.0], [10.0, 11.0, 12.0, 13.0, 14.0], [20.0, 21.0, 22.0, 23.0, 24.0], [30.0, 31.0, 32.0, 33.0, 34.0]]>
func.func private @show(%A: memref<4x5xf32>) {
  %c0 = arith.constant 0 : index
  %none = arith.constant 0.0 : f32
  %all = vector.transfer_read %A[%c0, %c0], %none {in_bounds = [true, true]} : memref<4x5xf32>, vector<4x5xf32>
  vector.print %all : vector<4x5xf32>
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant -1.0 : f32
  %A = memref.get_global @grid : memref<4x5xf32>
  %B = memref.cast %A : memref<4x5xf32> to memref<?x?xf32>
  %corner = vector.transfer_read %B[%c2, %c3], %pad : memref<?x?xf32>, vector<3x4xf32>
  vector.print %corner : vector<3x4xf32>
  %turned = vector.transfer_read %B[%c2, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xf32>, vector<2x3xf32>
  vector.print %turned : vector<2x3xf32>
  %column = vector.transfer_read %B[%c1, %c2], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<4xf32>
  vector.print %column : vector<4xf32>
  %spread = vector.transfer_read %B[%c1, %c2], %pad {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (j, 0)>} : memref<?x?xf32>, vector<4x2xf32>
  vector.print %spread : vector<4x2xf32>
  %some = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %masked = vector.transfer_read %B[%c1, %c2], %pad, %some : memref<?x?xf32>, vector<4xf32>
  vector.print %masked : vector<4xf32>
  %region = vector.mask %some { vector.transfer_read %B[%c3, %c0], %pad : memref<?x?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.print %region : vector<4xf32>
  vector.transfer_write %turned, %B[%c2, %c3] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x3xf32>, memref<?x?xf32>
  vector.transfer_write %region, %B[%c1, %c0], %some {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<?x?xf32>
  vector.mask %some { vector.transfer_write %column, %B[%c0, %c2] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  call @show(%A) : (memref<4x5xf32>) -> ()
  %offsets = arith.constant dense<[4, 100, 0, 2]> : vector<4xi32>
  %gathered = vector.gather %A[%c1, %c0] [%offsets], %some, %column : memref<4x5xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %A[%c3, %c0] [%offsets], %some, %masked : memref<4x5xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %expanded = vector.expandload %A[%c2, %c0], %some, %gathered : memref<4x5xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %A[%c0, %c0], %some, %gathered : memref<4x5xf32>, vector<4xi1>, vector<4xf32>
  %loaded = vector.maskedload %A[%c3, %c1], %some, %expanded {alignment = 4 : i64} : memref<4x5xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %A[%c1, %c1], %some, %expanded : memref<4x5xf32>, vector<4xi1>, vector<4xf32>
  vector.store %loaded, %A[%c2, %c0] {nontemporal = true} : memref<4x5xf32>, vector<4xf32>
  call @show(%A) : (memref<4x5xf32>) -> ()
  %rows = memref.alloca() : memref<2xvector<4xf32>>
  memref.store %expanded, %rows[%c1] : memref<2xvector<4xf32>>
  %row = memref.load %rows[%c1] : memref<2xvector<4xf32>>
  vector.print %row : vector<4xf32>
  return
}
