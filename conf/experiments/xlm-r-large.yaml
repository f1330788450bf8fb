extends: ukr-roberta
training:
  name: XLM-R large
  model: FacebookAI/xlm-roberta-large
  search:
    - {schedule: linear, learning_rate: 1.0e-5, epochs: 3}
    - {schedule: cosine, learning_rate: 2.0e-5, epochs: 5}
