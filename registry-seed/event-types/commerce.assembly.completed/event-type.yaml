group: Inventory and fulfillment
envelope: commerce
publisher: Commerce
