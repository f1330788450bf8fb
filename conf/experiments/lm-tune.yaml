extends: r-base
training:
  name: LM-Tune
  pretraining: {epochs: 10, batch_size: 192, learning_rate: 5.0e-5}
