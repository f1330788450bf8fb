extends: ukr-roberta
training:
  name: Slavic BERT
  model: DeepPavlov/bert-base-bg-cs-pl-ru-cased
