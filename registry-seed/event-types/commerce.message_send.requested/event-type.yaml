group: Integrations and messaging
envelope: commerce
publisher: Commerce
