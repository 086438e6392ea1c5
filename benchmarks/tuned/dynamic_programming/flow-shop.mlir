// Flow-shop scheduling: when the last machine finishes, for each candidate order of the jobs.
//
// large: orders=4001 jobs=199 machines=19
// small: orders=61 jobs=51 machines=11
// inputs: order=integers(0,jobs) duration=integers(1,100)
!order = memref<?x?xi16> // orders, jobs
!duration = memref<?x?xi8> // jobs, machines
!finish = memref<?x?xi32> // jobs + 1, machines + 1
!makespan = memref<?xi32> // orders

func.func @flow_shop(%orders: index, %jobs: index, %machines: index, %order: !order,
    %duration: !duration, %finish: !finish, %makespan: !makespan) {
  %c0_i32 = arith.constant 0 : i32
  %c1_index = arith.constant 1 : index
  affine.for %m = 0 to affine_map<()[s0] -> (s0 + 1)>()[%machines] {
    affine.store %c0_i32, %finish[0, %m] : !finish
  }
  affine.for %o = 0 to %orders {
    affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%jobs] {
      %job = affine.load %order[%o, %j - 1] : !order
      %job_2 = arith.extsi %job : i16 to i32
      affine.store %c0_i32, %finish[%j, 0] : !finish
      affine.for %m = 1 to affine_map<()[s0] -> (s0 + 1)>()[%machines] {
        %0 = affine.load %finish[%j - 1, %m] : !finish
        %1 = affine.load %finish[%j, %m - 1] : !finish
        %2 = arith.maxsi %0, %1 : i32
        %3 = arith.index_cast %job_2 : i32 to index
        %4 = arith.subi %m, %c1_index : index
        %5 = memref.load %duration[%3, %4] : !duration
        %6 = arith.extui %5 : i8 to i32
        %7 = arith.addi %2, %6 : i32
        affine.store %7, %finish[%j, %m] : !finish
      }
    }
    %8 = affine.load %finish[symbol(%jobs), symbol(%machines)] : !finish
    affine.store %8, %makespan[%o] : !makespan
  }
  return
}
