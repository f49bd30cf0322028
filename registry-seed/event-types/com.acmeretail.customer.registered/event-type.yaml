envelope: acme
publisher: BookStore
consumers: [Loyalty, Segment, SendGrid]
routing:
  exchange: customers.events
  routingKey: customer.registered
  retryDelaysSeconds: [1, 5, 25, 125, 625]
  deadLetterDays: 30
