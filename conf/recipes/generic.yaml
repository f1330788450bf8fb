# Any site, any language, every source kept. The shipped rules serve the sites that they know.
sites: [aktualne.cz, denik.cz, idnes.cz, ihned.cz, irozhlas.cz, novinky.cz, seznamzpravy.cz]
other_hosts: keep
