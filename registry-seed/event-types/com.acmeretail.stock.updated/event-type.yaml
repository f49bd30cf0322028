description: A product's available quantity changed at one warehouse.
envelope: acme
publisher: Inventory
consumers: [BookStore, POS, Product Catalogue]
routing:
  exchange: inventory.events
  routingKey: "stock.updated.{warehouseId}"
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
