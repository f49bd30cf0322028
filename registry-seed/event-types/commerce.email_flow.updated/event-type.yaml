group: Reporting feeds
envelope: commerce
publisher: Commerce
