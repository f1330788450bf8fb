# The thesis's exact settings: its text, and its code where the text is silent.
extends: cze-nec
text:
  unicode_form: nfkc
  tokenizer: toktok
  keep_paragraphs: false
  tidy_headlines: true
filters:
  excluded_sources: [ihned.cz]
  published_from: 2000-01-01
  published_to: 2022-08-31
  min_language_share: null
  min_language_line_share: 1.0
  headline_prefix_match: start
dedup:
  min_similarity: 0
  near_similarity: null
  keep: fullest
leaks:
  mask_names: false
  boilerplate: false
  audit: false
