# RobeCzech as the CZE-NEC thesis fine-tunes it. The other Czech experiments start from this one.
training:
  name: R-Base
  model: ufal/robeczech-base
  epochs: 2
  batch_size: 48
  learning_rate: 3.0e-5
  warmup: 0.1
  freeze_embeddings: true
