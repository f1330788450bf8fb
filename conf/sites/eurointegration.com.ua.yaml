source: eurointegration.com.ua
names: [Європейська правда, ЄвроПравда]
hosts: [eurointegration.com.ua]
language: uk
timezone: Europe/Kyiv
other_editions: '//[^/]+/(rus|eng)/'
