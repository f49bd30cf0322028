description: A member was credited with loyalty points, most often for a delivered order.
envelope: acme
publisher: Loyalty
consumers: [BookStore, Segment]
routing:
  exchange: loyalty.events
  routingKey: "points.earned.{memberId}"
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
