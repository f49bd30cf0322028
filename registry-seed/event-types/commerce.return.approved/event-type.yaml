group: Returns
envelope: commerce
publisher: Commerce
