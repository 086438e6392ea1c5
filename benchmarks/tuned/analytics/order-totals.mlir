// The value of each order in the home currency.
//
// large: orders=1000003 currencies=31
// small: orders=1500 currencies=31
// inputs: cents=integers(50,90000) quantity=integers(1,20) currency=integers(0,currencies) rate=uniform(0.1,2)
!cents = memref<?xi32> // orders
!quantity = memref<?xi32> // orders
!currency = memref<?xi8> // orders
!rate = memref<?xf64> // currencies
!total = memref<?xf64> // orders

func.func @order_totals(%orders: index, %currencies: index, %cents: !cents, %quantity: !quantity,
    %currency: !currency, %rate: !rate, %total: !total) {
  %c100_f64 = arith.constant 100.0 : f64
  affine.for %i = 0 to %orders {
    %cents_i = affine.load %cents[%i] : !cents
    %cents_i_i64 = arith.extsi %cents_i : i32 to i64
    %quantity_i = affine.load %quantity[%i] : !quantity
    %quantity_i_i64 = arith.extsi %quantity_i : i32 to i64
    %amount = arith.muli %cents_i_i64, %quantity_i_i64 overflow<nsw> : i64
    %currency_i = affine.load %currency[%i] : !currency
    %currency_i_i32 = arith.extui %currency_i : i8 to i32
    %currency_i_index = arith.index_cast %currency_i_i32 : i32 to index
    %rate_value = memref.load %rate[%currency_i_index] : !rate
    %amount_f64 = arith.sitofp %amount : i64 to f64
    %product = arith.mulf %amount_f64, %rate_value : f64
    %total_new = arith.divf %product, %c100_f64 : f64
    affine.store %total_new, %total[%i] : !total
  }
  return
}
