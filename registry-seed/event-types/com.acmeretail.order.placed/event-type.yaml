description: A customer paid and an order now exists. Fulfillment starts from here.
envelope: acme
publisher: BookStore
consumers: [Fulfillment, Inventory, Loyalty, Segment]
routing:
  exchange: orders.events
  routingKey: order.placed
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
