extends: r-base
training:
  name: Grad-12
  unfreezing_stages: 12
  layer_decay: 0.95
  head_learning_rate: [1.0e-3, 5.0e-5]
