description: The text is synthetic. Outlets, towns and events are invented.
inputs: ["sample:"]
language: en
timezone: Europe/London
sites:
  - &outlet
    source: harbour-herald.example
    names: [Harbour Herald]
    hosts: [harbour-herald.example]
    article_url: '/news/\d+'
    reject_pages:
      paywall: .subscribers-only
    layouts:
      - name: story
        content: .story
        headline: h1
        brief: .lead
        authors: .byline
  - {<<: *outlet, source: valley-voice.example, names: [Valley Voice], hosts: [valley-voice.example]}
  - {<<: *outlet, source: summit-signal.example, names: [Summit Signal], hosts: [summit-signal.example]}
tasks: [source, category]
filters:
  min_content_length: 300
  headline_prefixes: [Gallery, Video, Quiz]
split:
  train_small: 100
  test_small: 20
  test_human: 10
training:
  model: scratch
  epochs: 8
  batch_size: 16
  micro_batch_size: 16
  learning_rate: 1.0e-3
  max_tokens: 192
