source: denik.cz
names: [Deník]
hosts: [denik.cz]
language: cs
timezone: Europe/Prague
article_url: '\.html'
reject_urls:
  listing: '/(tagy|autori?|tema|hledani)/'
  gallery: '/galerie/'
  discussion: '/diskuse/'
  quiz: '/kvizy?[/-]'
layouts:
  - name: "2019"
    content: .section-article .article-text
    drop: &boxes '[class*=inserted-], [class*=reklama], .rastr, .banner'
    headline: h1.article-title
    brief: .article-perex
    authors:
      - .article-info__author-name
      - {select: .section-article-autor, pattern: &byline '(?:Auto\w+:)?(.+)'}
    category: [.submenu__item-a.active, .menu__item.active, &menu .dv4-menu a.active]
    published: ['meta[property="article:published_time"]', ".ac-date, .article-date"]
    keywords: .article-tags__item, .box-article-tags a
  - name: "2016"
    content: .dv4-clanek-text
    drop: *boxes
    headline: .dv4-clanek-content h1
    brief: .dv4-clanek-content .perex
    authors:
      - {select: .dv4-clanek-autor, pattern: *byline}
      - {select: ".dv4-clanek-text > p:last-of-type", pattern: '^\(\w{2,5}\)$'}
    category: *menu
    published: ['meta[property="article:published_time"]', .dv4-clanek-datum-box .datum]
    comments: .diskuse-pocet
  - name: "2014"
    content: .clanek > .bbtext
    drop: *boxes
    headline: .clanek > h1
    brief: .clanek-perex
    authors: {select: .clanek-autor, pattern: *byline}
    category: .top-menu a.active
    published: .clanek-datum
    comments: {select: div.diskuse-vstup, pattern: 'celkem (\d+)'}
  - name: "2010"
    content: .det-txt .bbtext
    drop: *boxes
    headline: .det-top h1
    brief: .det-top .perex .info
    authors: {select: .det-top .a-img .bottom, pattern: *byline}
    category: .cookie-nav span:nth-of-type(2)
    published: .sum .date
    comments: .sum .comm
