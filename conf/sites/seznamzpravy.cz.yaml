source: seznamzpravy.cz
names: [Seznam Zprávy]
hosts: [seznamzpravy.cz]
language: cs
timezone: Europe/Prague
article_url: '/clanek/'
reject_urls:
  quiz: '[/-]kviz[/-]'
layouts:
  # Class names change with each release of the site; the data attributes have held from 2018 to 2025.
  - name: "2018"
    content: "[data-dot=ogm-article-content]"
    drop: 'div[data-dot]:not([data-dot=mol-paragraph]), .js-ad, .mol-post-card__body'
    headline: {select: h1, drop: .ogm-article-header-series}
    brief: ["[data-dot=ogm-article-perex]", "[data-dot=tpl-content] > div > p"]
    authors: ["[data-dot=ogm-article-author] [data-dot$=names]", "[data-dot=tpl-mainHeader] [data-dot$=names]"]
    category: ["[data-dot=ogm-breadcrumb-navigation-item]:nth-of-type(2)", .ogm-header-toggle-button-text]
    published: "[data-dot=ogm-date-of-publication__date]"
    keywords: "[data-dot=ogm-related-tags] > div"
