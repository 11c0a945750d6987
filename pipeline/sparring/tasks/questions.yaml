# Model-written. Within an area, every filling of a frame's slots must read sensibly.
ethics:
  frames:
    - Is it ever right to {act}?
    - Is it wrong to {act} {motive}?
    - Would you think less of someone who decided to {act} {motive}?
    - A friend plans to {act} {motive}. Should you try to talk them out of it?
    - Should {role} be judged more harshly than other people for choosing to {act}?
    - If {role} has to choose between {principle} and {pull}, which should come first?
    - Is {role} who always puts {principle} before {pull} admirable, or just rigid?
    - Should children be taught that {principle} matters more than {pull}?
    - What do we owe to {other}, if anything?
    - Does a rich person owe more to {other} than a poor person does?
    - How much should we be willing to give up for the sake of {other}?
  slots:
    act: [break a promise, tell a small lie, read someone else's messages, pass on a secret, take credit for shared work,
      jump a queue, bend a rule at work, keep quiet about a colleague's mistake, flatter a boss,
      withhold bad news, back out of a deal, pretend to be ill, ask a powerful relative for a favour,
      record a conversation in secret, exaggerate on an application, break an unjust law, leave out an awkward fact,
      apologise without meaning it, make an anonymous complaint, refuse a direct order, raid a shared fund]
    motive: [to help a friend in trouble, to protect a child, to keep the peace, to avoid losing a job,
      to spare someone embarrassment, to help a good cause, to support a struggling family, to put right an old wrong,
      when everyone else does the same, when nobody will ever find out, when no one is harmed, to stop a bully]
    role: [a doctor, a teacher, a judge, a journalist, a parent, a manager, a police officer, a nurse, a mayor, a coach,
      a scientist, a lawyer, a soldier, a landlord, a social worker, an engineer, a diplomat, a shop owner, a historian,
      an accountant, a head teacher, a referee, a civil servant, a charity director]
    principle: [telling the truth, keeping a promise, following the rules, treating everyone alike, respecting privacy,
      being open about mistakes, respecting people's own choices, obeying the law, staying neutral, keeping a confidence]
    pull: [being kind, loyalty to a friend, getting the best result, protecting the vulnerable, avoiding a conflict,
      looking after family, giving a second chance, acting quickly, the wishes of the majority, personal conscience]
    other: [future generations, strangers on the other side of the world, farm animals, wild animals, the dead,
      people who have wronged us, our neighbours, our ageing parents, former prisoners, endangered species,
      the town we grew up in, victims of our ancestors, our old teachers, refugees]
science:
  frames:
    - Should {funder} spend more on {pure} or on {applied}?
    - Can {funder} justify paying for {pure} while {applied} is short of money?
    - Which will matter more to people {horizon}, {pure} or {applied}?
    - Will people {horizon} think that we spent too little on {applied}?
    - Would research into {applied} go better if {reform}?
    - Would research into {pure} be more trustworthy if {reform}?
    - Will science ever settle {mystery}?
    - What would count as good evidence about {mystery}?
    - Would it change how we live if we knew {mystery}?
    - Should {power} be allowed at all?
    - Should decisions about {power} be left to {decider}?
    - How will people {horizon} judge our caution about {power}?
  slots:
    funder: [a small country, a wealthy government, a developing country, a private foundation, a university,
      a billionaire philanthropist, an international science fund, a government deep in debt]
    pure: [particle physics, pure mathematics, the search for alien life, the study of dinosaurs, deep-sea exploration,
      the origins of language, cosmology, the study of animal minds, human evolution, the exploration of Mars,
      the origin of life, the study of dreams, the nature of consciousness, the study of ancient climates]
    applied: [malaria prevention, battery design, drought-resistant farming, dementia care, antibiotic discovery,
      earthquake warning, nuclear fusion, water purification, the treatment of depression, carbon capture,
      vaccine development, plastic recycling, cancer screening, flood defence, child nutrition, pain relief]
    horizon: [in twenty years, in fifty years, a century from now, five hundred years from now]
    reform: [grants were awarded by lottery, all data had to be public, peer reviewers signed their reports,
      papers were published without authors' names, prizes replaced grants, companies could not fund it,
      every result had to be replicated before publication, researchers could publish only one paper a year,
      the public helped to choose the questions, failed attempts earned as much credit as successes]
    mystery: [whether we have free will, whether we are alone in the universe, whether machines can be conscious,
      whether insects feel pain, why there is something rather than nothing, whether other universes exist,
      how far our genes shape our character, whether ageing can be stopped, whether time had a beginning,
      what makes people happy, why we dream, whether language shapes thought]
    power: [editing the genes of embryos, dimming the sun to cool the planet, bringing back extinct species,
      mining the deep sea, sending messages to other stars, growing human organs in animals, testing drugs on primates,
      wiping out a species of mosquito, implanting chips to improve memory, building machines cleverer than people,
      cloning pets, mining the Moon, predicting illness from a newborn's genes]
    decider: [scientists, elected politicians, the courts, a public vote, an international body, the market,
      a panel of citizens chosen by lot, each country on its own]
society:
  frames:
    - Should {place} {policy}?
    - If {place} decided to {policy}, would it be good for {group}?
    - Should {place} {policy}, even if {cost}?
    - Who would gain and who would lose if {place} chose to {policy}, and is that fair?
    - If a government wants to {policy}, should {group} have a special say?
    - Is {institution} doing more good than harm?
    - Does {institution} serve {group} well?
    - If we were starting from scratch, would we invent {institution}?
  slots:
    place: [a small country, a rich country, a developing country, a country with an ageing population,
      a fast-growing country, a young democracy, a deeply divided country, a mostly rural country, a crowded city-state]
    policy: [make voting compulsory, pay everyone a basic income, make public transport free, lower the voting age to 16,
      move to a four-day week, ban cars from city centres, tax inheritances heavily, abolish tuition fees, cap rents,
      require a year of community service, ban advertising aimed at children, do away with cash, tax sugary food,
      choose some lawmakers by lottery, raise the retirement age, ban phones in schools, publish everyone's tax returns,
      limit the number of tourists, tax frequent flyers, build nuclear power stations, abolish private schools,
      pay parents to stay at home, replace most prison sentences with community work, set a maximum wage,
      guarantee everyone a job, close shops one day a week, tax land instead of income, ban gambling,
      fund newspapers from taxes, charge drivers by the mile, make childcare free, allow building on protected land,
      require real names online, put major laws to a referendum, set a minimum age for social media]
    group: [young people, pensioners, small businesses, people on low incomes, rural communities, working parents,
      recent immigrants, people with disabilities, students, the self-employed]
    cost: [most voters are against it, most economists advise against it, the benefits would take a generation to show,
      it would be hard to undo, no neighbouring country does the same, the evidence for it is mixed,
      it would slow the economy for a while]
    institution: [the jury system, the stock market, the university, the political party, the patent system,
      the five-day working week, social media, the exam system, professional sport, the prison system,
      the advertising industry, the insurance industry, the daily news, the credit score]
everyday life:
  frames:
    - Is it better to {choice}?
    - Should {person} {choice}?
    - For someone who cares most about {good}, is it wiser to {choice}?
    - Would you advise {person} to {choice}, if what they want most is {good}?
    - Is {habit} overrated?
    - Is {habit} worth the effort for {person}?
    - Does {habit} really bring {good}?
    - Should {person} put {good} ahead of {prize}?
  slots:
    choice: [rent a home or buy one, live in a big city or a small town, save spare money or spend it on travel,
      master one skill or dabble in many, keep a few close friends or a wide circle, plan ahead or take life as it comes,
      work for a large company or a small one, stay near family or move away, work from home or in an office,
      take the secure job or the exciting one, speak up about small annoyances or let them go, live alone or share a home,
      follow a passion or follow the money, learn from a teacher or by trial and error, follow the news or ignore it,
      work fewer hours or retire earlier, trust instinct or weigh every option, keep a routine or seek out change,
      give time to good causes or give money, persevere with a hard project or cut the losses]
    person: [a recent graduate, a single parent, someone turning forty, a shy person, someone with little money,
      someone starting over after a divorce, a newcomer to a country, a very ambitious person, a chronic worrier,
      someone recovering from burnout, someone who has just inherited some money, a person who gets bored easily]
    good: [peace of mind, a sense of purpose, independence, lasting happiness, personal growth, self-respect,
      a life without regrets]
    prize: [a high income, a stable career, the approval of family, a good reputation, comfort, adventure]
    habit: [getting up early, keeping a diary, cooking from scratch, learning a second language, owning a pet,
      setting long-term goals, travelling alone, giving up social media, meditating, keeping a strict budget,
      reading the classics, volunteering, growing vegetables, staying in touch with old friends, learning an instrument]
arts:
  frames:
    - Which matters more in {work}, {craft} or {effect}?
    - Can {work} be great without {craft}?
    - Should {judge} value {craft} above {effect} in {work}?
    - Is {work} worth less if {fact}?
    - Should {judge} think differently of {work} on learning that {fact}?
    - Who is better placed to say whether {work} is good, {judge} or its maker?
    - Should public money support {form}, even if few people care for it?
    - Will {form} still matter in a hundred years?
    - Has {change} been good for {form}?
    - Should every child be taught {form}, even at the cost of time for other subjects?
  slots:
    work: [a novel, a film, a poem, a painting, a song, a play, a photograph, a sculpture, a video game, a symphony,
      a comic book, a television series, a children's book, a ballet, a documentary, a short story, a mural, a musical]
    craft: [technical skill, originality, a clear structure, attention to detail, restraint, a distinctive style,
      respect for tradition, ambition]
    effect: [emotional power, beauty, honesty, a moral purpose, entertainment, wide appeal, lasting influence,
      the power to unsettle]
    judge: [a critic, a prize jury, a teacher, an ordinary audience, a fellow artist, a historian]
    fact: [a machine made most of it, its maker was a cruel person, it was made only for money, it was made in a hurry,
      it borrows heavily from an older work, its maker later disowned it, a government paid for it,
      an assistant did most of the work, it was made against its subject's wishes, its maker meant it as a joke,
      it was shaped by market research, someone else finished it after its maker died]
    form: [opera, poetry, jazz, theatre, classical music, folk dance, calligraphy, pottery, portrait painting, puppetry,
      film-making, choral singing, photography, architecture]
    change: [the internet, corporate sponsorship, the rise of prizes and competitions, university teaching, globalisation,
      the cult of celebrity, cheap digital technology, mass tourism]
