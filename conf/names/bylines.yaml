# Words in bylines that are not part of a person's name, without case or accents. `*` stands for any ending.
titles: [bc, bca, mgr, mga, ing, arch, mudr, mvdr, mddr, judr, phdr, rndr, pharmdr, paeddr, thdr, doc, prof, dr, phd, ph d, csc, drsc, mba, dis, llm, mr, mrs, ms, sir, jr, sr, ml, st, mladsi, starsi, проф, д р]
particles: [van, von, de, del, della, der, den, di, da, do, dos, du, la, le, al, el, bin, ben, ter, y, zu]
# What follows one of these says for whom or from where the author writes.
affiliations: [pro, for, für, pour, для, спеціально, specialne, from, in, z, ze, із, з]
joints: [a, and, und, et, og, och, i, e, та, і, й, и, with, "&", "+"]
# Occupations and verbs, which may stand beside a name.
roles: [redaktor*, sefredaktor*, editor*, reporter*, zpravodaj*, korespondent*, correspondent, writer, columnist, contributor, analyti*, analyst, komentator*, publicist*, novinar*, spisovatel*, fotograf*, ekonom, ekonomka,
  politolog*, sociolog*, psycholo*, astrolo*, mykolo*, histori*, advokat*, pravni*, lekar*, profesor*, docent*, student*, reditel*, prezident*, primator*, starost*, ministr*, poslan*, senator*, mluvci, predsed*, jednatel*,
  partner*, poradc*, konzultant*, specialist*, expert*, manazer*, vedouci, clen, clenka, kurator*, spolumajitel*, majitel*, vydavatel*, autor*, spolupra*, pripravil*, preklad*, prelozil*, prispeni*, text, foto, by, senior, chief, hlavni, externi,
  journalist*, periodista, jornalista, giornalista, corresponsal, correspondente, correspondant*, corrispondente, korrespondent*, redakteur*, redacteur*, redactor*, redattore, dziennikar*,
  muhabir*, producer, analista, enviad*, корреспондент*, журналист*, обозревател*, مراسل*, संवाददाता,
  журналіст*, кореспондент*, редактор*, оглядач*, автор*, експерт*, аналітик*, політолог*, економіст*, підготув*, переклад*]
# Datelines that the time zones and countries do not name.
places: [new delhi, tel aviv, san francisco, san diego, las vegas, abu dhabi, cape town, rio de janeiro, kuala lumpur, st petersburg, the hague, new orleans, nueva york, ciudad de mexico, washington dc, नई दिल्ली]
# A byline with one of these is an agency, a desk or a firm.
bodies: [redak*, agentur*, agency, agence, agencia, agentur, staff, desk, newsroom, team, tym, kolektiv, editorial, redaction, redaktion, redaccion, redazione, redacao, press, presse, news, noviny, novinky, zprav*, times, post, daily, herald,
  journal, tribune, gazette, magazin*, casopis*, tydenik, mesicnik, denik*, dnes, online, media, radio, rozhlas*, televiz*, tv, reuters, associated, bloomberg, komercni, sdeleni, clanek, inzerce, tiskov*, group, ltd, inc, gmbh, sro,
  centr*, center, institut*, ustav*, univerzit*, universit*, fakult*, akademi*, skola, urad*, fond*, nadac*, sdruzeni, asociace, unie, svaz, komora, kancelar*, spolecnost*, banka, bank, pojistovn*, republik*, strana, muzeum, zoo, klub*, club*,
  servis, service*, company, finance, invest*, capital, consulting, solutions, travel, tours, auto, automotive, design, studio, legal, leasing, computer, games, reality, bydleni, svet, sveta, pribeh*, mesta, kraje, soud, vybor,
  редакц*, новини, агентств*, агенція, прес*, служба, правда, радіо, україн*, інформ*, центр*, інститут*, відділ*]
