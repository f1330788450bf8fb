source: idnes.cz
names: [iDNES.cz, MF DNES, Mladá fronta DNES]
hosts: [idnes.cz]
language: cs
timezone: Europe/Prague
article_url: '\.A[\d_]\w{6}|\.\d{6}_|[?&]c=\w+'
reject_urls:
  live_blog: '\.B\d{6,}'
  quiz: '[/-]kviz[/.-]'
  discussion: '/diskuse(\.asp|/|$|\?)'
  gallery: '/foto(\.asp|/|$|\?)'
reject_pages:
  paywall: "#paywall, #paywall-unlock"
layouts:
  - name: "2014"
    content: "#art-text .bbtext"
    # Subheadings carry the class that marks boxes.
    drop: &boxes 'div.not4bbtext, table.complete, table.imagelist, .imagelist, .table-in-art, .art-full.complete'
    headline: .art-full h1
    brief: .opener
    authors: [".authors [itemprop=name]", .authors .name]
    category: li.act > a
    published: ['meta[property="article:published_time"]', .art-info .time]
    keywords: "#art-tags a"
    comments: "#moot-linkin"
  - name: "2009"
    content: .art-full .text .bbtext
    drop: *boxes
    headline: .art-full h1
    brief: .opener
    authors: [.authors li a, .authors .medium]
    category: li.act > a
    published: .art-info .time
    comments: {select: "#moot2 .btm p", pattern: 'příspěvků: (\d+)'}
