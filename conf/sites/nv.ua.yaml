source: nv.ua
names: [НВ, NV, Новое время]
hosts: [nv.ua]
language: uk
timezone: Europe/Kyiv
# The language filter drops Russian pages elsewhere on the site, whose paths have changed over the years.
other_editions: '//english\.|//[^/]+/(rus|eng)/'
