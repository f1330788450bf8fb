extends: lm-tune
training:
  name: Final
  head_learning_rate: [1.0e-3, 5.0e-5]
  warmup: 0.01
  recency: 2
