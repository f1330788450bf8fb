# The 25 classes of CZE-NEC. Case, accents and punctuation do not matter, so these also match URL sections.
classes:
  Zahraniční: [zahraničí, svět, ze světa, zprávy ze světa, zprávy svět, Evropa, Evropská unie, Amerika, USA, Asie, Afrika, Blízký východ, Blízký a Střední východ, Slovensko, Německo, Rusko, Ukrajina, válka na Ukrajině, Irák po válce]
  Domácí: [z domova, zprávy z domova, zprávy domov, domov, Česko, politika, společnost, volby, kraje, kraj, regiony, z regionu, zprávy region, z okolí, kauzy,
    Praha, Brno, Ostrava, Plzeň, Liberec, Olomouc, Zlín, Pardubice, Jihlava, Hradec Králové, České Budějovice, Budějovice, Karlovy Vary, Ústí nad Labem, Vysočina,
    Havířov, Kladno, Most, Opava, Frýdek-Místek, Karviná, Teplice, Děčín, Chomutov, Jablonec nad Nisou, Mladá Boleslav, Prostějov, Přerov, Třebíč, Česká Lípa, Tábor, Znojmo, Kolín, Příbram, Cheb, Písek, Trutnov, Kroměříž, Vsetín, Šumperk,
    střední Čechy, jižní Čechy, severní Čechy, východní Čechy, západní Čechy, jižní Morava, severní Morava,
    Benešovsko, Berounsko, Blanensko, Boleslavsko, Brněnsko, Bruntálsko, Břeclavsko, Českobudějovicko, Českokrumlovsko, Českolipsko, Děčínsko, Domažlicko, Frýdecko-Místecko, Havlíčkobrodsko, Hodonínsko, Hradecko, Hranicko,
    Chebsko, Chomutovsko, Chrudimsko, Jablonecko, Jesenicko, Jičínsko, Jihlavsko, Jindřichohradecko, Karlovarsko, Karvinsko, Kladensko, Klatovsko, Kolínsko, Krkonoše, Kroměřížsko, Kutnohorsko, Liberecko, Litoměřicko, Lounsko,
    Mělnicko, Mladoboleslavsko, Mostecko, Náchodsko, Novojičínsko, Nymbursko, Olomoucko, Opavsko, Orlicko, Ostravsko, Pardubicko, Pelhřimovsko, Písecko, Plzeňsko, Prachaticko, Prostějovsko, Přerovsko, Příbramsko,
    Rakovnicko, Rokycansko, Rychnovsko, Semilsko, Slovácko, Sokolovsko, Strakonicko, Svitavsko, Šumpersko, Táborsko, Tachovsko, Teplicko, Trutnovsko, Třebíčsko, Uherskohradišťsko, Ústecko, Valašsko, Vsetínsko, Vyškovsko,
    Zlínsko, Znojemsko, Žatecko, Žďársko]
  Sport: [sporty, ostatní sporty, zimní sporty, fotbal, hokej, tenis, basket, basketbal, volejbal, házená, florbal, futsal, ragby, atletika, cyklistika, biatlon, lyžování, golf, box, plavání, bojové sporty, vodní sporty,
    motorismus, motosport, motorsport, formule, formule 1, rallye, NHL, NBA, KHL, extraliga, reprezentace, olympijské hry, olympiáda, Euro]
  Kultura: [film, filmy, film a TV, film a televize, televize, TV, hudba, divadlo, festivaly, filmové recenze]
  Revue: [celebrity, slavní, showbyznys, šoubyznys, bulvár, lidičky, ze společnosti]
  Koktejl: [zajímavosti, kuriozity]
  Ekonomika: [česká ekonomika, světová ekonomika, domácí ekonomika, zahraniční ekonomika, hospodářství, doprava, energetika, průmysl]
  Krimi: [černá kronika, zločiny a soudy, nehody, požáry, soudy]
  Podnikání: [podniky, firmy, kariéra, práce a podnikání]
  Auto: [auta, automoto, auto-moto, autonovinky, testy aut, autosalon, autoservis, autohistorie, motorky, automobily]
  Věda: [věda a školy, věda a technologie, věda a technika, věda technologie, věda a vesmír, vesmír, příroda, historie]
  Komentáře: [komentář, názory, názory a komentáře, glosy, sloupky]
  Cestování: [cestujeme, dovolená, výlety]
  Finance: [osobní finance, peníze, hypotéky a půjčky, hypotéky, pojištění, spoření, investice, daně]
  Technologie: [technika, tech, technet, internet a PC, internet, mobil, mobily, telefony, hardware, software, bonusweb, hry, plné hry]
  Bydlení: [reality, stavba, rekonstrukce, zahrada, dům a zahrada]
  Koronavirus: [covid, covid-19]
  Byznys: [byznys zprávy, business]
  Rozhovory: [rozhovor]
  Podcasty: [podcast]
  Životní styl: [životní styl a společnost, lifestyle, styl, žena, ženy, pro ženy, ona, onadnes, muži, xman, móda, zdraví, vztahy, vztahy a sex, hobby, jídlo, recepty, rodina, děti]
  Literatura: [knihy]
  Vánoce: []
  Výtvarné umění: [umění, výstavy]
  Kolo: [na kole, cyklo]
patterns:
  Domácí: '\b\w+(sky|cky) kraj$|^kraj '
  Sport: '\b(liga|ligy|fotbal\w*|hokej\w*)\b|^(ms|me) v '
# These say nothing of the topic. The breadcrumb or the URL may still do so.
none: [zprávy, zpravodajství, vaše zprávy, ostatní, tipy, tipy deníku, magazín, aktuálně, krátké zprávy, komerční články, komerční sdělení, PR články, Češi v číslech, miminka, nakupování, pořady, video, foto, speciály, archiv, hlavní stránka]
