"""What speakers say of themselves that lasts, and what they decide. Patterns read folded text."""

from heedful.notice.classifier.earnest import asserted
from heedful.notice.classifier.patterns import either, phrases

_FILLER = either("""
    just, now, also, still, really, actually, recently, finally, currently, already, officially, absolutely,
    totally, much, strongly, generally, usually, always, mostly, definitely, originally, severely, very, all,
    both, even, have, had, been, do, unanimously, eventually, ultimately, no longer
""")
_GAP = rf"(?: {_FILLER}){{0,4}} "
_I = rf"i(?:'ve)?{_GAP}"
_WE = rf"(?:i|we)(?:'ve)?{_GAP}"
_I_AM = rf"(?:i'?m|i am|i(?:'ve| have)(?: always)? been|i became)(?: not)?{_GAP}"
_I_DONT = rf"i{_GAP}(?:don't|do not|can't|cannot|never|no longer) "
_WORDS = r"(?:[\w-]{1,20} ){0,3}?"

_KIN = either(r"""
    wife, husband, partner, spouse, girlfriend, boyfriend, fianc\w+, sons?, daughters?, kids?, child(?:ren)?,
    baby, twins, m[ou]m, mother, dad, father, parents, sisters?, brothers?, siblings, grand\w{2,9}, dogs?,
    cats?, pupp(?:y|ies), kittens?, pets?
""")
_TRADE = either(r"""
    engineer, developer, programmer, designer, manager, teacher, nurse, doctor, lawyer, student, writer,
    analyst, chef, accountant, consultant, architect, professor, researcher, director, founder, freelancer,
    pilot, editor, officer, c[eft]o, photographer, plumber, carpenter, mechanic, farmer, driver, paramedic,
    surgeon, vet, \w{2,14}(?:[gtnmpcl]ist|ician)
""")
_TRAIT = either("""
    allergic, intolerant, vegan, vegetarian, pescatarian, (?:gluten|dairy)[ -]free, diabetic, asthmatic,
    co?eliac, dyslexic, autistic, deaf, hard of hearing, colou?r[ -]?blind, (?:left|right)-handed, pregnant,
    married(?! to my), engaged, divorced, widowed, retired, unemployed, self-employed, sober, teetotal,
    muslim, jewish, christian, catholic, hindu, buddhist, atheist, gay, lesbian, trans(?:gender)?,
    non-?binary, bilingual, fluent, citizen, introvert, extrovert, night owl, morning person, m[ou]m, dad
""")
_AILMENT = either("""
    allerg(?:y|ies), intolerance, diabetes, asthma, adhd, epilepsy, dyslexia, arthritis, migraines, disease,
    disorder, syndrome, anxiety, insomnia, blood pressure, phobia, condition
""")
_LIFE_EVENT = either(r"""
    (?:got|was|were) (?:born|raised|married|engaged|divorced|promoted|laid off|fired), (?:was )?diagnosed,
    grew up, graduated, retired, resigned, majored, studied (?!for|all|hard)\w+, enrolled, volunteer(?:ing)?,
    (?:quit|lost|left) my job, (?:got|started) a new job, (?:switched|changed) jobs, took up \w+,
    (?:quit|gave up|stopped) (?:smoking|drinking|eating), turned [1-9]\d(?! [d%])
""")
_HOLDING = either("house, flat, apartment, home, car, business, company, shop, store, studio, restaurant")
_HABIT = either("go, do, run, swim, walk, take, work, train, practi[cs]e, cycle, meditate, wake, commute")
_OWN = either(r"manager, boss, doctor, hobb(?:y|ies), blood type, native language, \w+ size, hometown")

# "I love it" and "I like your hat" are about the moment, "I always knew" and "I live in hope" are idiom.
_PASSING = either("""
    it, that, this, these, those, you, your, u, ya, him, her, them, how, what, when, where, so, too, for,
    the (?:way|idea|sound|look), to (?:say|admit|hear|see|think|ask|break|bother), hearing, seeing,
    all (?:the|of), a lot
""")
_NO_HABIT = either(r"""
    \w+ed, said, knew, thought, told, saw, got, had, was, did, meant, felt, forget, say, think, know, feel,
    want, have, get, try, find
""")
_NO_PLACE = either(r"the (?:next|other|moment|past|present), another (?:room|seat), fear, hope, \w+ mode")
_THING = rf"(?!{_PASSING}\b)\w+"
_PLACE = rf"(?!{_NO_PLACE}\b)\w+"

_SLOTS = {
    "home": rf"""
        (?:{_WE}|^(?:just|recently|finally) )(?:moved|relocated|emigrated)(?: back| over| out| house)?
            (?: from(?: [\w-]+){{1,3}}?)? (?:to|into) {_PLACE}
        | {_WE}(?:live|living|reside|settled) (?:just |right )?(?:in|at|near|outside) {_PLACE}
        | (?:{_I_AM}|we(?:'re| are){_GAP})(?:based|living|moving|relocating) (?:back )?(?:in|to|near) {_PLACE}
        | {_WE}rent an? {_WORDS}(?:flat|apartment|studio|house|room|place) in \w+
        | i (?:don't|do not) live in \w+ | (?:my|our) (?:new |home )?(?:address|home) is | ^home for me is""",
    "employer": rf"""
        (?:{_I}|{_I_AM}|^(?:just )?(?=started)|(?<=and now )|i (?:don't|do not) )(?:started )?
            (?:work|working|employed) (?:at|for|by) (?!(?:home|night|it|hours|\d+|the moment)\b)\w+
        | {_I}(?:started|got|took|accepted|landed|have) (?:a|my) (?:new )?(?:job|role|position) (?:at|with)
        | {_I}(?:(?:got|was) hired (?:at|by)|joined {_WORDS}as an?|started at(?! \d)) \w+
        | {_I}worked (?:at|for) {_WORDS}since | my first day (?:at|with) (?!school)\w+
        | {_I_AM}(?:an?|the) {_WORDS}{_TRADE} at \w+ | my (?:new )?employer is""",
    "occupation": rf"(?:{_I}work|{_I_AM}working) as \w+ | {_I_AM}an? {_WORDS}{_TRADE} | my job title is",
    "name": r"my (?:full )?name(?: is|'s) | i go by (?!bus|car|train|bike)\w+",
    "birthday": r"my birthday(?: is|'s)",
    "age": rf"(?:{_I_AM}|{_I}turned )\d\d(?: years old|(?=[.!,]?$))",
    "timezone": r"my time ?zone is",
    "pronouns": r"my pronouns are",
    "email": r"my (?:new )?e-?mail(?: address)? is(?= \S{1,64}@)",
    "phone": r"my (?:new )?(?:phone |mobile |cell )?number is",
}
_PREFERENCES = rf"""
    {_I}(?:prefer|love|like|enjoy|adore|hate|dislike|detest|avoid) {_THING} | i(?:'d| would) rather (?!not)\w+
    | {_I_DONT}(?:like|enjoy|stand|eat) {_THING}
    | {_I_AM}(?:an? )?(?:\w+ )??(?:fan of|passionate about|(?:afraid|scared|terrified) of) {_THING}
    | my (?:all-time |least )?(?:fav(?:ou?rite|e)?|preferred|go-to) {_WORDS}(?:is|are)
    | (?:is|are) my favou?rite"""
_HABITS = rf"""
    i (?:always|never|usually|normally|typically|only) (?!{_NO_HABIT}\b)\w+
    | {_I}{_HABIT} {_WORDS}(?:every|each|daily|weekly|twice a|on (?:weekends|\w{{3,6}}days))
    | {_I}(?:speak|play|drive|own|wear|use|teach|collect|come from) {_THING} | i keep (?:kosher|halal)
    | {_I_DONT}(?:drink|smoke|drive|swim|(?:use|own|speak) {_THING}|have (?:a car|{_KIN}|dairy|gluten))
    | i(?:'ve| have) (?:been )?\w+(?:ed|ing) {_WORDS}(?:since (?:i was|\d{{4}})|for {_WORDS}years)"""
_CIRCUMSTANCES = rf"""
    {_I_AM}(?:an? )?(?:\w{{1,12}}[ -])??{_TRAIT} | {_I}(?:have|got|suffer from) {_WORDS}{_AILMENT}
    | {_I_AM}(?:from|into|learning|studying|training for|majoring in) {_THING} | {_WE}{_LIFE_EVENT}
    | {_I}(?:have|hold|earned|got) (?:an?|my) (?:phd|mba|degree|master's|bachelor's|doctorate|licen[cs]e)
    | {_WE}(?:bought|own|opened|started|run|founded) (?:an?|my|our) {_WORDS}{_HOLDING}
    | {_WE}(?:have|got|adopted|own) (?:an?|one|two|three|four|five|\d|no) {_WORDS}{_KIN}
    | (?:my|our) (?:\w+ )?{_KIN}(?:'s \w+)? (?:is|are) (?:called|named|an?|allergic|\d+|(?<=name is )\w+)
    | (?:my|our) (?:\w+ )?{_KIN} (?:lives?|works?|died|passed away|was born|started)
    | my {_OWN} (?:is|are)(?! (?:so|being|\w+ing)\b)
    | ^(?:please |you can |just )?call me (?!back|later|now|to[dmn]\w+|please|asap|soon)\w+(?=[.!]?$)"""
_PERSONAL = phrases(
    r"\b(?=i\b|im\b|we\b|my |our |is my|are my|work |^)(?:"  # The look-ahead is there for speed.
    + "|".join(f"(?P<{key}>{pattern})" for key, pattern in _SLOTS.items())
    + rf"|{_PREFERENCES}|{_HABITS}|{_CIRCUMSTANCES})\b"
)

_SETTLED = either(r"""
    decided(?= (?!nothing|yet)\w|:), agreed(?= (?!with (?:you|me|that))\w|:), opted (?:for|to|against|out),
    settled on, concluded that, voted (?:to|against), ruled out, signed off on, approved (?:the|a|our),
    (?:made|reached|came to) (?:an?|the) (?:decision|agreement|call to),
    (?:was|been|is) (?:decided|agreed|approved)
""")
_DECISION = phrases(
    rf"""\b(?:
    (?<!n't )(?<!not )(?<!never )(?<!nobody )(?<!no one )(?<!yet ){_SETTLED}
    | we(?:'ve)?{_GAP}(?:chose|chosen|picked(?! up)|selected|committed to|resolved to|agree (?:to|on|that))
    | (?:let's|we'll|we will|we're|we are) (?:go|stick)(?:ing)? with (?!you\b)\w+
    | (?:we'll|we will|we're) \w+ {_WORDS}(?:going forward|from here on) | from now on
    | we(?:'re| are) (?:dropping|switching to|cancell?ing|postponing|adopting|sunsetting) (?!by|off|in)\w+
    | (?:(?:the|our|final) decision|consensus) (?:is|was) (?:to|that) | decision(?=:)
    | (?:is|it's) (?:final|locked(?: in)?)(?=[:.,]) | it's (?:settled|decided)
    )\b"""
)


def fact(folded: str) -> tuple[tuple[int, int], str | None] | None:
    """Where a sentence says something lasting about its speaker, and the slot that this fills."""
    found = _PERSONAL.search(folded)
    return (found.span(), found.lastgroup) if found and asserted(folded, found.start()) else None


def decision(folded: str) -> tuple[int, int] | None:
    found = _DECISION.search(folded)
    return found.span() if found and asserted(folded, found.start()) else None
