envelope: acme
publisher: Fulfillment
consumers: [BookStore, Segment]
routing:
  exchange: orders.events
  routingKey: order.confirmed
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
