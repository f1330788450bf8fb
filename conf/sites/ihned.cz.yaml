source: ihned.cz
names: [iHNed.cz, Hospodářské noviny]
hosts: [ihned.cz, hn.cz]
language: cs
timezone: Europe/Prague
article_url: '/c\d+-\d+|/r(~|%7[Ee])'
reject_urls:
  blog: '[/.]blog\.'
reject_pages:
  paywall: "#paywall-lock-screen, .paywall-note2"
layouts:
  - name: "2021"
    content: "#article-content"
    drop: .inlinecontent, .article-image, .related-articles, [class*=obrazek-ve-clanku], [class*=reklama]
    headline: .article-title h1
    brief: .article > .perex
    authors: .article-meta .authors .name
    category: ['meta[property="article:section"]', li.active > a]
    published: ['meta[property="article:published_time"]', .article-meta .date]
    keywords: "#list-tags a"
  - name: "2015"
    content: .article-body
    drop: '[class*=paywall], [class*=advert], .component, .article-image'
    teaser: .paywall-reminder.hard-paywall.locked
    headline: .main h1
    brief: div.perex, p.perex
    authors: [.article-info .author a, .article-info .author]
    published: .article-info .time
    keywords: .tag-list a
    comments: .article-info .comments, .article-info .article-dialog
  - name: "2010"
    content: .col2d .d-text
    drop: .d-elm, [id^=rectangle]
    headline: .col2d h1
    brief: .d-perex
    authors: {select: .d-autor span, pattern: 'Autor/ři:(.+)'}
    published: .d-source > span
    comments: .d-source .disc
