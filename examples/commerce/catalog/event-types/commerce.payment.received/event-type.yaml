group: Orders and payments
envelope: commerce
publisher: Commerce
versions: { min: 1, max: 2 }
