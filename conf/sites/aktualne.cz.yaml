source: aktualne.cz
names: [Aktuálně.cz]
hosts: [aktualne.cz, aktualne.centrum.cz]
language: cs
timezone: Europe/Prague
article_url: '/r(~|%7[Ee])|clanek\.phtml'
reject_urls:
  blog: '//blog\.'
  video: '//video\.'
  discussion: '/v~diskuse'
layouts:
  - name: "2020"
    content: .article__content
    drop: &boxes >-
      .article__photo, .related-wrap, .inlinecontent, .infobox, .box-clanek, [class*=obrazek-ve-clanku],
      [class*=clanek-box], [class*=reklama], [class*=advert]
    headline: h1.article-title, .header__title
    brief: .article__perex
    authors: [.author--article .author__name, .article-subtitle--commercial__head]
    category: 'meta[property="article:section"]'
    published: ['meta[property="article:published_time"]', .author__date]
    keywords: .taglist a
  - &classic
    name: "2018"
    content: .clanek .clanek-telo
    drop: *boxes
    headline: .titulek-clanku h1
    brief: .clanek .perex
    authors: [".clanek-autor .autor, .clanek-autor-dole .autor", .titulek-komercni-clanek]
    category: ['meta[property="article:section"]', li > a.active]
    published: ['meta[property="article:published_time"]', .titulek-pubtime]
    keywords: "#list-tags a"
  - <<: *classic
    name: "2015"
    content: .leva-strana > .clanek
    drop: .clanek > div, .clanek > span, .clanek > a, .clanek-autor, .clanek-autor-dole
  - name: "2014"
    content: .clanek-text-obsah
    drop: *boxes
    headline: .clanek-obsah h1
    brief: .clanek-perex
    authors: {select: .clanek-autor, pattern: '(?i)(?:auto\w+:)?(.+)'}
    category: "#menu-sites a.A"
    published: .clanek-datum
    comments: .clanek-diskuze-info
