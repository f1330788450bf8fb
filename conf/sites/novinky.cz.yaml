source: novinky.cz
names: [Novinky.cz, Právo]
hosts: [novinky.cz]
language: cs
timezone: Europe/Prague
article_url: '/clanek/|/\d+-[^/]+\.html'
reject_urls:
  discussion: '/diskuse[/?]|/diskuze[/?]'
  quiz: '[/-]kviz[/-]'
layouts:
  # Class names change with each release of the site; the data attributes do not.
  # "yknivoN" begins a hidden watermark, the site's name backwards.
  - name: "2022"
    content: "[data-e2e=tpl-royalty-content] article, [data-dot=ogm-article-content]"
    drop: >-
      h6, .js-ad, [data-dot]:not([data-dot=mol-paragraph], [data-dot=ogm-article-content], a, span),
      .mol-post-card__body, article > div:lexbor-contains("yknivoN")
    headline: h1
    brief: ["[data-dot=ogm-article-perex]", "[data-e2e=tpl-royalty-mainHeader] p"]
    authors: [.ogm-article-author__date + div, "[data-dot=ogm-article-author] [data-dot$=names]"]
    category: "[data-dot=ogm-breadcrumb-navigation-item]:nth-of-type(2)"
    keywords: "[data-dot=ogm-related-tags] a"
  - name: "2009"
    content: "#articleBody"
    drop: '.articlePhotos, .articleVideo, .acmDescription, .acmAuthor, .imgTitle, [class*=adBox], [id*=adBox]'
    headline: "#articleHeaderBig h1, .articleHeader h1"
    brief: "#articleHeaderBig .perex, .articleHeader .perex"
    authors: .articleAuthors
    category: [h2.pgSection, {select: li.active > a, drop: .blind}]
    published: "#articleDate"
