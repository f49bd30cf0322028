group: Purchasing and costs
envelope: commerce
publisher: Commerce
