source: bbc.com/ukrainian
names: [BBC News Україна, ВВС News Україна, BBC Україна, ВВС Україна, BBC, Бі-бі-сі]
hosts: [bbc.com, bbc.co.uk]
language: uk
timezone: Europe/Kyiv
path: /ukrainian
other_editions: '[-_]russian[-/_]'
