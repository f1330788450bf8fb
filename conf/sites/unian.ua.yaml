source: unian.ua
names: [УНІАН]
hosts: [unian.ua]
language: uk
timezone: Europe/Kyiv
layouts:
  - name: "2014"
    content: .central_article .article_body
    drop: .photo_block, .article_body > h2:first-of-type
    headline: .central_article h1
    brief: .central_article .article_body > h2
    published: .central_article > .date
