# The seven outlets of Panchenko et al., "Ukrainian News Corpus As Text Classification Benchmark".
sites: [bbc.com/ukrainian, epravda.com.ua, eurointegration.com.ua, life.pravda.com.ua, nv.ua, pravda.com.ua, unian.ua]
language: uk
timezone: Europe/Kyiv
tasks: [source]
split:
  method: stratified
training:
  model: youscan/ukr-roberta-base
