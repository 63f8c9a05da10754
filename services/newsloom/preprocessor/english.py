"""English words that need special handling."""

# Words of grammar alone. Longer lists in common use drop "fire", "bill" and "state".
STOP_WORDS = frozenset(
    """
    a about above across after again against ago all almost along already also although always am
    amid among an and another any anyone anything are around as at be because been before behind
    being below beside besides between beyond both but by can could despite did do does doing done
    during each either else even ever every everyone everything few for from further had has
    have having he her here hers herself him himself his how however i if in including inside
    instead into is it its itself just let like many may me might more most mr mrs ms much must my
    myself near now of off often on once only onto or other others our ours ourselves out over own
    per perhaps quite rather really said same say saying says shall she should since so some
    someone something still such than that the their theirs them themselves then there therefore
    these they this those though through throughout thus to too toward towards under unless until
    up upon us versus very via vs was we were what whatever when where whereas whether which while
    who whom whose why will with within would yet you your yours yourself
    """.split()
)
HOMONYMS = frozenset({"us", "who", "may"})
TELLTALES = frozenset("the of and with from that are has have were its says said after".split())
CONTRACTIONS = frozenset({"d", "ll", "m", "re", "ve"})
PARTICLES = frozenset("abu al bin da de del della den der di dos du el ibn la le van von".split())
WEEKDAYS = frozenset("monday tuesday wednesday thursday friday saturday sunday".split())
_MONTHS = "january february march april may june july august september october november december"
MONTHS = {
    "sept": "september",
    **{name: month for month in _MONTHS.split() for name in (month, month[:3])},
}

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {
    **{word: str(value) for value, word in enumerate(_SMALL.split())},
    **{word: str(10 * tens) for tens, word in enumerate(_TENS.split(), start=2)},
}

# Abbreviations, spellings and irregular forms that the stemmer cannot see through.
VARIANTS = {
    variant: group.split("/")[0]
    for group in """
    million/mln/mn billion/bln/bn trillion/trln percent/pct dollar/dlr/dlrs cent/ct/cts
    share/shr/shrs quarter/qtr revenue/revs average/avg government/govt corporation/corp
    tonne/tonnes/ton/tons year/yr/yrs month/mth/mths operating/oper
    center/centre/centres defense/defence labor/labour offense/offence/offences program/programme
    organization/organisation/organisations neighbor/neighbour/neighbours
    hazara/hazaras hindu/hindus hutu/hutus latino/latinos oromo/oromos rohingya/rohingyas zulu/zulus
    man/men woman/women child/children gunman/gunmen policeman/policemen life/lives wife/wives
    become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought
    catch/caught choose/chose/chosen come/came drive/drove/driven fall/fell/fallen fight/fought
    find/found flee/fled fly/flew/flown freeze/froze/frozen get/got give/gave/given
    go/goes/went/gone grow/grew/grown hold/held keep/kept know/knew/known lead/led lose/lost
    make/made meet/met pay/paid rise/rose/risen run/ran see/saw/seen seek/sought sell/sold
    send/sent shake/shook/shaken shoot/shot sink/sank/sunk speak/spoke/spoken spend/spent
    steal/stole/stolen strike/struck swear/swore/sworn take/took/taken tell/told think/thought
    throw/threw/thrown uphold/upheld win/won withdraw/withdrew/withdrawn write/wrote/written
    """.split()
    for variant in group.split("/")
}
