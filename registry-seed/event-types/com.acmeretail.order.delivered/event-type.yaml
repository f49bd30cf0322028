envelope: acme
publisher: Fulfillment
consumers: [BookStore, Loyalty, Segment]
routing:
  exchange: orders.events
  routingKey: order.delivered
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
