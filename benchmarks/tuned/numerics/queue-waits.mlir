// The waiting time of each customer in a single-server queue.
//
// large: customers=1000000
// small: customers=1300
// inputs: gap=uniform(0,2.2) service=uniform(0,2)
!gap = memref<?xf64> // customers
!service = memref<?xf64> // customers
!waits = memref<?xf64> // customers

func.func @queue_waits(%customers: index, %gap: !gap, %service: !service, %waits: !waits) {
  %c0_f64 = arith.constant 0.0 : f64
  %wait_slot = memref.alloca() : memref<f64>
  memref.store %c0_f64, %wait_slot[] : memref<f64>
  affine.for %i = 0 to %customers {
    %wait = memref.load %wait_slot[] : memref<f64>
    affine.store %wait, %waits[%i] : !waits
    %service_i = affine.load %service[%i] : !service
    %gap_i = affine.load %gap[%i] : !gap
    %difference = arith.subf %service_i, %gap_i : f64
    %wait_2 = memref.load %wait_slot[] : memref<f64>
    %wait_next = arith.addf %wait_2, %difference : f64
    memref.store %wait_next, %wait_slot[] : memref<f64>
    %wait_3 = memref.load %wait_slot[] : memref<f64>
    %is_less = arith.cmpf olt, %wait_3, %c0_f64 : f64
    scf.if %is_less {
      memref.store %c0_f64, %wait_slot[] : memref<f64>
    }
  }
  return
}
