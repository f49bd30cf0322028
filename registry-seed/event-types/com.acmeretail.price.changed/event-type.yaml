description: A product has a new price, so cached prices need refreshing.
envelope: acme
publisher: Product Catalogue
consumers: [BookStore, POS]
routing:
  exchange: catalog.events
  routingKey: "price.changed.{productId}"
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
