source: life.pravda.com.ua
names: [Українська правда. Життя, УП. Життя]
hosts: [life.pravda.com.ua]
language: uk
timezone: Europe/Kyiv
other_editions: '//[^/]+/(rus|eng)/'
