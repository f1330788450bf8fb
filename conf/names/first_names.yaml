# Familiar and rarer forms that Faker's lists lack.
man: [Jeroným, Jáchym, Zdeno, Radko, Rosťa, Ілько, Honza, Pepa, Jirka, Kuba, Franta, Standa, Vašek, Ondra, Vojta, Tonda, Láďa, Míra, Mirek, Jarda, Olda, Ruda, Venca, Luboš, Ilja, Nikita, Janek, Radim, Radovan, Radomír, Lumír, Oto, Ota, Otto, Otakar, Přemysl, Svatopluk,
  Slavomír, Květoslav, Vít, Vítek, Zbyšek, Bořek, Bořivoj, Ctibor, Ctirad, Čestmír, Dalimil, Evžen, Hanuš, Hynek, Kryštof, Matyáš, Mikuláš, Mojmír, Prokop, Šimon, Tadeáš, Vilém, Vladan, Vlastislav, Zdenek, Zdenko,
  Сашко, Євген, Олекса, Дмитро, Данило, Михайло, Павло, Петро, Микола, Микита, Ілля, Кирило, Владислав, Євгеній, Ігор, Олег, Сергій, Андрій, Юрій, Антон]
woman: [Zdena, Katka, Bára, Verča, Terka, Lída, Anička, Maruška, Mirka, Jarka, Zuzka, Dáša, Naďa, Táňa, Saskia, Dagmar, Ester, Miriam, Karin, Ingrid, Ráchel, Rút, Nikol, Nicol, Nicole, Noemi, Doris, Ellen, Karen, Carmen, Libuše, Miluše, Danuše, Alice,
  Любов, Нінель, Соломія, Анастасія, Дарія, Дарʼя, Юлія, Ірина, Олена, Ольга, Наталя, Наталка, Наталія, Тетяна, Світлана, Катерина, Вікторія]
either: [Saša, Sasha, Míša, Nikola, René, Vlasta, Alex, Robin, Kim, Jindra, Саша, Женя, Валя]
