# Everything in the sample is invented: outlets, towns and events. {name} draws from the list of that name.
town: [Aldermoor, Brackenford, Coldwater Bay, Dunmere, Eastwick Vale, Fernhollow, Greyhaven, Highmarsh, Ironbridge Cross, Juniper Falls, Kestrel Point, Larkfield, Millbrook Green, Northgate, Oxley Heath, Pinecombe]
when: [last week, earlier this month, yesterday morning, over the weekend, late last night, at the start of the season, after months of delay, shortly before noon, for the second year running, sooner than expected]
who: [A spokesperson, One longtime resident, The deputy chair, An independent adviser, A volunteer on the scene, The regional office, A former director, The organising committee]
said: [said, explained, admitted, insisted, confirmed, warned, added, suggested]
mood: [encouraging, disappointing, overdue, remarkable, hardly surprising, difficult to explain, a welcome change, only a first step, better than feared, a serious setback]
common:
  - "{who} {said} that the outcome was {mood} and that more details would follow."
  - "Reaction in {town} was mixed, and about {number} people have already written to the local office."
  - "A similar case in {town} was settled {when}, although few remember it now."
  - "{who} {said} {when} that nobody had expected so much attention from outside {town}."
  - "Another meeting is planned in {town}, where {number} guests are expected to attend."
topics:
  Sport:
    actor: [the rowing club, the youth football side, the veteran goalkeeper, the cycling team, the hockey captain, the marathon champion]
    action: [won, lost, defended, reached, qualified for, withdrew from]
    thing: [the league final, the regional cup, a tense derby, the relay title, the coastal regatta, the winter tournament]
    sentences:
      - "Supporters from {town} cheered as {actor} {action} {thing} {when}."
      - "The coach called the second half {mood} after {number} minutes of steady pressure."
      - "Injuries had troubled {actor} since the opening match against {town}."
      - "The referee stopped play twice, and {number} spectators waited for the score to be confirmed."
      - "Training resumes in {town}, where {actor} will prepare for {thing}."
  Economy:
    actor: [the savings bank, a family bakery chain, the port authority, the furniture exporter, the farmers' cooperative, the chamber of commerce]
    action: [announced, postponed, financed, cancelled, approved, negotiated]
    thing: [a wage agreement, a new warehouse, its annual dividend, a disputed merger, cheaper business loans, an export contract]
    sentences:
      - "Investors in {town} learned {when} that {actor} had {action} {thing}."
      - "Quarterly revenue rose by {number} thousand crowns, which analysts found {mood}."
      - "Rising prices have squeezed the margins of {actor} and its suppliers in {town}."
      - "The company employs {number} workers and expects interest rates to fall."
      - "Shareholders will vote on {thing} once the accounts of {actor} have been audited."
  Culture:
    actor: [the chamber orchestra, the puppet theatre, a young novelist, the municipal gallery, the film society, the folk choir]
    action: [presented, revived, recorded, rehearsed, staged, unveiled]
    thing: [a forgotten opera, an exhibition of woodcuts, a cycle of sonnets, a silent comedy, the midsummer festival, a portrait collection]
    sentences:
      - "The audience in {town} applauded when {actor} {action} {thing} {when}."
      - "Critics described the performance as {mood}, and {number} tickets sold within an hour."
      - "The programme pairs {thing} with music written for {actor} in {town}."
      - "Costumes and scenery took {number} evenings to finish in a borrowed studio."
      - "After the premiere {actor} will tour with {thing} as far as {town}."
  Science:
    actor: [the hilltop observatory, a team of botanists, the marine laboratory, the physics faculty, a doctoral student, the weather institute]
    action: [measured, discovered, modelled, catalogued, photographed, analysed]
    thing: [a faint comet, a rare orchid, deep ocean currents, an unusual mineral, migrating cranes, ancient pollen]
    sentences:
      - "Researchers in {town} reported that {actor} had {action} {thing} {when}."
      - "The experiment was repeated with {number} samples, and the evidence is {mood}."
      - "Instruments lent to {actor} collected data near {town} throughout the night."
      - "The study, reviewed over {number} days, questions an old theory about {thing}."
      - "A grant will let {actor} continue its observations of {thing} from {town}."
foreign:
  - "Městská rada včera schválila opravu mostu, která potrvá {number} dní a omezí dopravu v celém centru."
  - "Obyvatelé si stěžují, že objížďka vede úzkými ulicemi a autobusy mají každé ráno zpoždění."
  - "Starostka slíbila, že práce skončí před zimou, a požádala řidiče o trpělivost."
  - "Na veřejné setkání přišlo {number} lidí, kteří se ptali hlavně na parkování a hluk."
