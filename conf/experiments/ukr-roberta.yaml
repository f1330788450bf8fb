# The Ukrainian benchmark: choose a schedule by validation, then retrain on all training rows, within 24 hours.
# The paper does not list its candidates, so these are ours.
training:
  name: ukr-RoBERTa
  model: youscan/ukr-roberta-base
  freeze_embeddings: false
  batch_size: 32
  search:
    - {schedule: linear, learning_rate: 2.0e-5, epochs: 3}
    - {schedule: linear, learning_rate: 5.0e-5, epochs: 5}
    - {schedule: cosine, learning_rate: 3.0e-5, epochs: 8}
  retrain: true
  budget_hours: 24
