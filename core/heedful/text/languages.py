"""What is known of each language: its stemmer, its script and the words that say little."""

from heedful.errors import HeedfulError


def _pairs(text: str) -> dict[str, str]:
    return {left: right for left, _, right in (pair.partition(":") for pair in text.split())}


_NAMES = _pairs("""
    ar:arabic ca:catalan cs:czech da:danish de:german el:greek en:english eo:esperanto es:spanish
    et:estonian eu:basque fa:persian fi:finnish fr:french ga:irish hi:hindi hu:hungarian hy:armenian
    id:indonesian it:italian lt:lithuanian ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese
    ro:romanian ru:russian sr:serbian sv:swedish ta:tamil tr:turkish yi:yiddish
""")
_NEED_NO_STEMMER = _pairs("ja:japanese ko:korean th:thai vi:vietnamese zh:chinese")

# A script is the first word of its letters' Unicode names. Its first language is the default.
_SCRIPTS = {
    "ARABIC": ("arabic", "persian"),
    "ARMENIAN": ("armenian",),
    "CYRILLIC": ("russian", "serbian"),
    "DEVANAGARI": ("hindi", "nepali"),
    "GREEK": ("greek",),
    "HEBREW": ("yiddish",),
    "TAMIL": ("tamil",),
}


def stemmers_by_script(languages: list[str], available: list[str]) -> dict[str, list[str]]:
    """The stemmers of each script: those of the named *languages*, or else its default."""
    known = {code: name for code, name in _NAMES.items() if name in available} | _NEED_NO_STEMMER
    names = set()
    for language in languages:
        name = known.get(language.lower(), language.lower())
        if name not in known.values():
            raise HeedfulError(
                "config",
                f"[index].languages has the unknown language {language!r}: "
                f"use the name or two-letter code of {', '.join(sorted(known.values()))}",
            )
        names.add(name)
    names -= set(_NEED_NO_STEMMER.values())
    chosen = {script: sorted(names.intersection(own)) or [own[0]] for script, own in _SCRIPTS.items()}
    chosen["HEBREW"] = sorted(names & {"yiddish"})  # That stemmer would only mangle Hebrew.
    chosen["LATIN"] = sorted(names.difference(*_SCRIPTS.values())) or ["english"]
    if "serbian" in names:  # It is written in both scripts.
        chosen["LATIN"].append("serbian")
    return chosen


# English forms that no suffix rule leads back to their word.
IRREGULAR = _pairs("""
    ate:eat eaten:eat became:become began:begin begun:begin bitten:bite blew:blow blown:blow bought:buy
    broke:break broken:break brought:bring built:build burnt:burn came:come caught:catch chose:choose
    chosen:choose dealt:deal drank:drink drawn:draw dreamt:dream drew:draw driven:drive drove:drive dug:dig
    fallen:fall fed:feed fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget fought:fight
    found:find froze:freeze frozen:freeze gave:give given:give goes:go gone:go went:go got:get gotten:get
    grew:grow grown:grow heard:hear held:hold hid:hide hidden:hide hung:hang kept:keep knew:know known:know
    learnt:learn led:lead left:leave lent:lend lost:lose made:make meant:mean met:meet paid:pay ran:run
    ridden:ride rode:ride said:say sang:sing sung:sing saw:see seen:see sent:send shot:shoot shown:show
    slept:sleep sold:sell sought:seek spent:spend spoke:speak spoken:speak stole:steal stolen:steal
    stood:stand struck:strike stuck:stick swam:swim swum:swim taken:take took:take taught:teach
    thought:think threw:throw thrown:throw told:tell understood:understand woke:wake woken:wake won:win
    wore:wear worn:wear written:write wrote:write children:child feet:foot knives:knife men:man mice:mouse
    teeth:tooth wives:wife women:woman
""")

# A query is read with the one list that fits it best, since one language's "die" or "son" is
# another's subject. The first list wins a tie.
_STOP_WORDS = {
    "english": """
        'd 'll 'm 're 's 've a about after all also am an and any are aren't as at be because been before
        being both but by can can't could did didn't do does doesn't doing don't during each for from had has
        have having he her hers herself him himself his how i if in into is isn't it its itself just many me
        might much my myself no nor not of on or other our ours over she should so some such than that the
        their theirs them themselves then there these they this those through to too until very was wasn't we
        were what when where which while who whom whose why will with won't would you your yours yourself
    """,
    "german": """
        aber als am an auch auf aus bei bis das dass dem den der des die diese dieser durch ein eine einem
        einen einer eines er es für gab gibt haben hat hatte ich ihr ihre im in ist kann man mit nach nicht
        oder sein seine sich sie sind über um und viel viele vom von vor wann war waren warum was welche
        welchem welchen welcher welches wem wen wer werden wie wir wird wo wofür womit wurde wurden zu zum zur
    """,
    "spanish": """
        a al como cómo con cual cuál cuáles cuando cuándo cuánta cuántas cuánto cuántos de del donde dónde el
        en era es esta está este fue fueron ha han hay la las le lo los más me mi no o para pero por que qué
        quien quién quiénes se ser son su sus tiene un una y
    """,
    "french": """
        a à au aux avec ce ces cette combien comment d dans de des du elle en est et était été il ils j je l
        la le les leur ne ont ou où par pas pour pourquoi qu quand que quel quelle quelles quels qui quoi sa
        se ses son sont sur t un une
    """,
    "portuguese": """
        a à ao as com como da das de do dos e é em era está foi foram mais na não nas no nos o onde os ou para
        pela pelo por quais qual quando quantas quanto quantos que quem são se seu sua tem um uma
    """,
    "italian": """
        a al alla che chi come con cosa da dei del della delle di dove e è era gli ha hanno i il in l la le lo
        nel nella non per perché qual quale quali quando quante quanti quanto si sono su un una
    """,
    "dutch": """
        aan als bij dat de die dit door een en er heeft het hoe hoeveel ik in is met naar niet of om op te van
        voor waar waarom wanneer was wat welk welke werd wie wordt zijn
    """,
    "romanian": """
        a al au când care cât câte câți ce cine cu cum de din este fost în la o pe pentru se și un unde
    """,
    "polish": """
        co czy dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto która które który na się w z
    """,
    "turkish": """
        bir bu da de hangi hangisi için ile kaç kim kimdir mi mı nasıl ne neden nedir nerede neydi ve
    """,
    "indonesian": """
        adalah apa bagaimana berapa dan dari dengan di ini itu kapan ke mana pada siapa untuk yang
    """,
    "vietnamese": """
        ai bao bị các cho có của đã đâu để được gì khi là một nào nhiêu những ở sao trong và vào với
    """,
    "russian": """
        а без был была были было быть в во где для до его ее если есть за зачем и из или их к как какая какие
        каким каких каков какова каково какого какое какой каком какую кем когда кого кому который кто куда ли
        мы на не но о об он она они от по почему при с сколько со у чего чем что это я
    """,
    "arabic": """
        الى التي الذي ان او اي اين على عن في كان كانت كم كيف لا لماذا ما ماذا متى مع من هذا هذه هل هو هي
    """,
    "hebrew": """
        או אחרי איזה איזו איך איפה אל אם אני את אתה גם האם הוא היא היה הייתה הם זאת זה יש כי כל כמה לא לי למה
        מה מי מתי על עם של שלי
    """,
    "hindi": """
        और एक कब कहाँ कहां का कितना कितनी कितने किस किसने किसे की के को कैसे कौन क्या क्यों गया था थी थे ने पर में यह से
        है हैं
    """,
    "greek": """
        από για είναι η ήταν και με να ο οι ποια ποιες ποιο ποιοι ποιος πόσα πόσες πόσοι πότε που πού πώς σε
        στη στην στο τα τη την της τι το τον του των
    """,
}
STOP_WORDS = {language: frozenset(text.casefold().split()) for language, text in _STOP_WORDS.items()}
# Particles and question words of Chinese, which are single characters inside a run.
STOP_CHARACTERS = frozenset("的了是在和吗嗎呢吧什么麼哪谁誰我你他她它")
_FOREIGN = frozenset().union(*STOP_WORDS.values()) - STOP_WORDS["english"]


def stop_words_among(words: set[str]) -> frozenset[str]:
    """Those of *words* that say little in the language that they seem to be in."""
    english = STOP_WORDS["english"] & words
    if _FOREIGN.isdisjoint(words):
        return english
    best = max((own & words for own in STOP_WORDS.values()), key=len)
    # One plain word proves nothing: "AI" and "MIT" are not Vietnamese and German.
    return english if len(best) == 1 and min(best).isascii() else best
