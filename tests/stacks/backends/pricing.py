def total(order):
    return order["price"]
