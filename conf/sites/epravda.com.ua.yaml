source: epravda.com.ua
names: [Економічна правда]
hosts: [epravda.com.ua]
language: uk
timezone: Europe/Kyiv
other_editions: '//[^/]+/(rus|eng)/'
layouts:
  - name: "2025"
    content: .post_news_text
    drop: '[class*=advert], [class*=banner], .read_also'
    headline: .post_news_title
    authors: .post_news_author
    keywords: .post_news_tags a
