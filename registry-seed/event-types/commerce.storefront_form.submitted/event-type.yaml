group: Catalog and storefront
envelope: commerce
publisher: Commerce
