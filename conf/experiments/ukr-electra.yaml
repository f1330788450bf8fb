extends: ukr-roberta
training:
  name: ukr-ELECTRA
  model: lang-uk/electra-base-ukrainian-cased-discriminator
