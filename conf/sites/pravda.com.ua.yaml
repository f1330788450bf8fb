source: pravda.com.ua
names: [Українська правда]
hosts: [pravda.com.ua]
language: uk
timezone: Europe/Kyiv
other_editions: '//[^/]+/(rus|eng)/'
# The blogs, the forum and other subdomains are not the paper's own reporting.
article_url: '//(www\.|m\.)?pravda\.com\.ua(:\d+)?/.*\d{4}/\d\d?/\d\d?/\d+'
layouts:
  - name: "2016"
    content: .post_news__text
    headline: .post_news__title
    published: .post_news__date
    keywords: .post__tags__item
  - name: "2014"
    content: .rpad > .text
    drop: .tags, table.tb_center
    headline: .rpad > h1
    published: .rpad > .dt2
    keywords: .tags a
