extends: ukr-roberta
training:
  name: mBERT
  model: google-bert/bert-base-multilingual-uncased
