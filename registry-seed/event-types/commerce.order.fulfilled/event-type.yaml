group: Orders and payments
envelope: commerce
publisher: Commerce
