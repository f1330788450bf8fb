extends: lr-50
baseline:
  name: LR-200
  max_features: 200000
