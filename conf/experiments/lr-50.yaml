# The CZE-NEC thesis's logistic regression with 50,000 features, on Spark ML's solver.
baseline:
  name: LR-50
  tokenizer: moses
  stop_words: true
  character_ngrams: false
  word_counts: true
  term_frequency: linear
  max_features: 50000
  min_document_frequency: 1
  max_document_share: 0.01
  vocabulary_rows: null
  solver: spark
  balance_classes: false
  c_grid: [1, 10, 100, 1000]
  max_iterations: 800
