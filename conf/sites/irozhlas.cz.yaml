source: irozhlas.cz
names: [iROZHLAS, Český rozhlas, Radiožurnál]
hosts: [irozhlas.cz]
language: cs
timezone: Europe/Prague
article_url: '_\d{6,}'
reject_urls:
  gallery: '/fotogalerie/'
  quiz: '[/-]kviz[/_-]'
reject_pages:
  podcast: .b-podcast__title
layouts:
  - name: "2020"
    content: .b-detail
    drop: .b-detail__head, .b-inline, .embed, .meta, .b-detail > div
    headline: article h1
    brief: .b-detail__head > p:not(.meta)
    authors: .b-detail > .meta--right strong
    category: .m-breadcrumb a:nth-of-type(2)
    published: .b-detail__head time
    keywords: .m-breadcrumb a:nth-of-type(n+3)
