envelope: acme
publisher: Inventory
consumers: [Procurement, Email Service]
routing:
  exchange: inventory.events
  routingKey: "stock.low.{warehouseId}"
  retryDelaysSeconds: [1, 5, 25]
  deadLetterDays: 30
