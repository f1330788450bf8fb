# How news sites write a recent date. Month names need no list: they come from Unicode's CLDR.
today: [today, dnes, dneska, сьогодні, сегодня, сёння, днес, данас, danas, danes, dziś, dzisiaj, heute, vandaag, "aujourd'hui", hoy, hoje, oggi, azi, astăzi, i dag, idag, tänään, täna, šiandien, šodien, bugün, σήμερα, היום, اليوم, امروز, आज, hari ini, hôm nay, 今天, 今日, 오늘]
yesterday: [yesterday, včera, вчора, учора, вчера, јуче, jučer, juče, včeraj, wczoraj, gestern, gisteren, hier, ayer, ontem, ieri, i går, igår, eilen, eile, vakar, tegnap, dün, χθες, אתמול, أمس, دیروز, kemarin, hôm qua, 昨天, 昨日, 어제]
