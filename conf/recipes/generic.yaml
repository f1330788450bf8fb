# Any site, any language, every source kept. The shipped rules serve the sites that they know.
sites:
  [aktualne.cz, denik.cz, idnes.cz, ihned.cz, irozhlas.cz, novinky.cz, seznamzpravy.cz,
   bbc.com/ukrainian, epravda.com.ua, eurointegration.com.ua, life.pravda.com.ua, nv.ua, pravda.com.ua, unian.ua]
other_hosts: keep
