about: A pod whose Secret does not exist is named, with the Secret.
clouds: generic
assume: false
given:
  images: {example.test/shop: {}}
subject:
  apply: ../../fixtures/engine/shop.yaml
expect: {cause: object-missing, says: secret "database" not found, within: 30s}
