export function total(order) {
  return order.price.amount;
}
