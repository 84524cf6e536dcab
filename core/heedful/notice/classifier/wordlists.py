"""Closed lists of words, in lower case, that the rules for names need."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION = _set("""
    a an the this that these those i me my we us our you your he him his she her it its they them their who
    what when where why how which am is are was were be been do does did have has had will would can could
    may might must shall should and or but if so as at by for from in into of on to with about after before
    over up out not no yes all any some one each there here now then just also
""")
GREETINGS = _set("""
    hi hey hello hiya dear thanks thank thx cheers bye goodbye congrats congratulations sorry welcome wow
    woohoo yay hola gracias bonjour salut merci hallo danke ciao grazie olá obrigado привет спасибо
    здравствуйте ευχαριστώ γεια
""")
# Written with capitals, yet the name of nobody.
JARGON = _set("""
    monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays
    saturdays sundays tues thurs january february september october november december today tomorrow
    yesterday ceo cfo cto coo cmo vp arr mrr ebitda ipo kpi roi saas b2b q1 q2 q3 q4 todo fyi asap eod ok
    okay lol omg btw haha hahaha lmao please rt mr mrs ms dr prof
""")
# Part of a name only if the model says so.
DOUBTFUL = _set("""
    march april june july august jan feb mar apr jun jul aug sep sept oct nov dec mon tue wed thu fri sat
    sun series seed ai api hr pr pm usd eur gbp
""")
PEOPLES = _set("""
    african american arab arabic asian australian brazilian british canadian catholic chinese christian
    dutch egyptian english european french german greek hindu indian iranian iraqi irish islamic israeli
    italian japanese jewish korean mexican muslim nigerian pakistani palestinian polish portuguese russian
    saudi scottish spanish swedish swiss syrian thai turkish ukrainian vietnamese western
""")
# The last word of many a company's name.
TRADES = _set("""
    ai analytics bank bio biotech capital co company consulting corporation dynamics energy enterprises
    foods group health holdings industries labs logistics media medical motors networks partners pharma
    robotics software solutions studios systems tech technologies therapeutics traders ventures
""")
# What a terse note begins with, as in "Team launched a pilot". Alone, each is no name.
ROLES = _set("""
    board churn client company design engineering finance government growth leadership legal management
    marketing operations police product sales staff support team
""")
LEGAL_FORMS = _set("inc ltd llc corp gmbh plc")
# Words that often stand just before a name.
MEETING = _set("met meet meeting with call called email emailed phoned ping pinged visited joined contacted")
SEPARATORS = _set(", and or & / vs")
PARTICLES = _set("van von der den de del della di da dos du la le bin ibn al el ter")
LEADING = _set("about and at by for from to use using")
