"""English inflection, and the words that carry no sense of their own."""

import re
from itertools import product

from wsd_tui.text.patterns import Part, Pattern
from wsd_tui.text.spelling import lemmatise, word_set


def _table(text: str) -> dict[str, list[str]]:
    return {lemma: forms for lemma, *forms in (entry.split() for entry in text.split(","))}


# Past tenses and participles. "+" stands for the regular one as well.
_VERBS = _table("""
    arise arose arisen, awake awoke awoken +, be am is are was were been being, bear bore borne born,
    beat beaten, begin began begun, bend bent, bet +, bid bade bidden, bind bound, bite bit bitten,
    bleed bled, blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt +,
    burst, bust +, buy bought, cast, catch caught, choose chose chosen, cleave cleft clove cloven +,
    cling clung, clothe clad +, come came, cost +, creep crept, cut, deal dealt, dig dug, dive dove +,
    do did done, draw drew drawn, dream dreamt +, drink drank drunk, drive drove driven, dwell dwelt +,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, flee fled, fling flung,
    fly flew flown +, forsake forsook forsaken, freeze froze frozen, get got gotten, give gave given,
    go went gone, grind ground, grow grew grown, hang hung +, have has had, hear heard, hew hewn +,
    hide hid hidden, hit, hold held, hurt, keep kept, kneel knelt +, know knew known, lay laid, lead led,
    lean leant +, leap leapt +, learn learnt +, leave left, lend lent, let, lie lay lain +, light lit +,
    lose lost, make made, mean meant, meet met, mow mown +, pay paid, plead pled +, prove proven +, put,
    quit +, read, rend rent, ride rode ridden, ring rang rung +, rise rose risen, run ran, saw sawn +,
    say said, see saw seen, seek sought, sell sold, send sent, set, sew sewn +, shake shook shaken,
    shave shaven +, shear shorn +, shed, shine shone +, shoe shod +, shoot shot, show shown +,
    shrink shrank shrunk shrunken, shut, sing sang sung, sink sank sunk sunken, sit sat, slay slew slain +,
    sleep slept, slide slid, sling slung, slink slunk, slit, smell smelt +, smite smote smitten,
    sneak snuck +, sow sown +, speak spoke spoken, speed sped +, spell spelt +, spend spent, spill spilt +,
    spin spun, spit spat, split, spoil spoilt +, spread, spring sprang sprung, stand stood,
    steal stole stolen, stick stuck, sting stung, stink stank stunk, strew strewn +, stride strode stridden,
    strike struck stricken, string strung, strive strove striven +, swear swore sworn, sweep swept,
    swell swollen +, swim swam swum, swing swung, take took taken, teach taught, tear tore torn, tell told,
    think thought, thrive throve +, throw threw thrown, thrust, tread trod trodden, wake woke woken +,
    wear wore worn, weave wove woven +, weep wept, win won, wind wound +, wring wrung, write wrote written
""")
_PREFIX = re.compile("be|fore|for|inter|in|mis|off|out|over|par|pre|re|under|un|up|with")
_PLURALS = _table("""
    foot feet, tooth teeth, goose geese, mouse mice, louse lice, child children, ox oxen, die dice,
    person people, penny pence, brother brethren, corpus corpora, genus genera, quiz quizzes,
    criterion criteria, phenomenon phenomena, automaton automata
""")
_INFORMAL = _table("lot alot lotta, kind kinda, sort sorta, year yr yrs, hour hr hrs")
_DEGREES = _table("""
    good better best, well better best, bad worse worst, badly worse worst, ill worse worst,
    far farther farthest further furthest, little less least littler littlest, much more most,
    many more most, old older oldest elder eldest
""")
# A shortened verb is found together with the word that it leans on. "'s" is mostly "is", and "'d" "would".
_CONTRACTIONS = _table("""
    be isn't aren't wasn't weren't ain't isnt arent wasnt werent i'm you're we're they're who're
    he's she's it's that's there's here's what's who's where's how's,
    have haven't hasn't hadn't havent hasnt hadnt i've you've we've they've who've
    could've should've would've might've must've,
    do don't doesn't didn't dont doesnt didnt, need needn't, dare daren't, go gonna goin, get gotta, want wanna,
    know dunno, give gimme, let lemme,
    can can't cannot, will won't, shall shan't, must mustn't, could couldn't, should shouldn't, would wouldn't
""")
_CLASSICAL_PLURALS = _table("um a, us i, is es, ex ices, ix ices, a ae ata, eau eaux")

_POSSESSIVES = "my your his her its our their one's"
_REFLEXIVES = "myself yourself himself herself itself ourselves yourselves themselves oneself"
_STAND_INS = {"one's": _POSSESSIVES.split(), "oneself": _REFLEXIVES.split()}
DETERMINERS = word_set(f"a an the this that these those some any no every each either neither another {_POSSESSIVES}")
PREPOSITIONAL_PARTICLES = word_set("about across along around by in on over round through")
PARTICLES = PREPOSITIONAL_PARTICLES | word_set("apart aside away back down forward off out together up")
LINKS = word_set("""
    above after against although amid among and as at because before behind below beneath beside between
    beyond but despite during except for from if in into nor of on onto or per since than though till to
    toward towards under unless unlike until upon versus via whereas whether while with within without
    how what when where which who whom whose why whatever whenever wherever whichever whoever
    be am is are was were been being have has had having do does did done doing
    can cannot could may might must ought shall should will would
    """)
FUNCTION_WORDS = (DETERMINERS | PARTICLES | LINKS).union(
    f"""
    i me you he him she it we us they them mine yours hers ours theirs {_REFLEXIVES} all both few many much
    more most less least other others several such none anybody anyone anything everybody everyone
    everything nobody nothing somebody someone something there here then so too also not n't 's 're 've 'll
    'd 'm ca wo sha ai one two three four five six seven eight nine ten mr. mrs. ms.
    """.split()
)
ALSO_CONTENT = word_set("back can down forward might round will")
MAYBE_CONTENT = ALSO_CONTENT | word_set("""
    also apart aside away few less least many more most much other several so such then together too not
    be am is are was were been being have has had having do does did done doing
    """)


def _suffixed(word: str, suffix: str) -> set[str]:
    """The word with -ed, -ing, -er or -est."""
    if suffix == "ing" and word.endswith("ie"):
        return {word[:-2] + "ying"}
    if suffix == "ing" and re.search("([eoy]e|^be)$", word):
        return {word + suffix}
    if word.endswith("e"):
        keeps_e = suffix == "ing" and word in ("age", "binge", "cue", "glue", "queue", "singe")
        return {word[:-1] + suffix, *([word + suffix] if keeps_e else [])}
    if suffix != "ing" and re.search("[^aeiou]y$", word):
        return {word[:-1] + "i" + suffix}
    if word.endswith("ic"):
        return {word + "k" + suffix}
    if re.fullmatch("(?:qu|[^aeiou])*[aeiou][^aeiouwxy]", word):
        return {word + word[-1] + suffix}
    if re.search("(?:qu|[^aeiou])[aeiou][^aeiouwxy]$|[iu][ae]l$", word):  # it depends on stress and country
        return {word + suffix, word + word[-1] + suffix}
    return {word + suffix}


def _with_s(word: str) -> set[str]:
    if re.search("[^aeiou]y$", word):
        return {word[:-1] + "ies"}
    if re.search("(ch|[^aeiou]o)$", word):  # churches and stomachs, heroes and pianos
        return {word + "es", word + "s"}
    return {word + ("es" if word.endswith(("s", "x", "z", "sh")) else "s")}


def _noun(word: str) -> set[str]:
    forms = _with_s(word) | {*_INFORMAL.get(word, ())}
    for singular, plurals in _PLURALS.items():
        if word == singular or (len(singular) > 3 and word.endswith(singular)):
            forms.update(word.removesuffix(singular) + plural for plural in plurals)
    if word.endswith("man"):
        forms.add(word[:-2] + "en")
    if re.search("(lf|arf|eaf|oaf|oof|ief|ife)$", word) and not word.endswith(("belief", "relief", "proof")):
        forms.add(word[: word.rindex("f")] + "ves")
    for ending, plurals in _CLASSICAL_PLURALS.items():
        if word.endswith(ending) and len(word) > 3:
            forms.update(word.removesuffix(ending) + plural for plural in plurals)
    return forms


def _verb(word: str) -> set[str]:
    prefix = match[0] if word not in _VERBS and (match := _PREFIX.match(word)) else ""
    pasts = _VERBS.get(word.removeprefix(prefix), ["+"])
    # A prefix may only look like one: "relay" has "relayed".
    regular = _suffixed(word, "ed") if prefix or "+" in pasts else set()
    return _with_s(word) | _suffixed(word, "ing") | regular | {prefix + p for p in pasts if p != "+"}


def _inflected(word: str, pos: str) -> set[str]:
    forms = {word}
    if not word[-1:].isalpha():
        return forms
    if pos in ("n", ""):
        forms |= _noun(word)
    if pos in ("v", ""):
        forms |= _verb(word) | {*_CONTRACTIONS.get(word, ())}
    if pos in ("a", "r", ""):
        degrees = set(_DEGREES.get(word) or _suffixed(word, "er") | _suffixed(word, "est"))
        # Unless it is known to be an adjective, "bank" must not find "banker".
        if pos or any(lemmatise(form, "en") == word for form in degrees if form.endswith("st")):
            forms |= degrees
    return forms


def patterns(lemma: str, pos: str) -> list[Pattern]:
    """The patterns of a folded lemma."""
    pieces = re.split("([ -])", lemma)
    words = pieces[::2]
    if len(words) == 1:
        return [Pattern(_inflected(lemma, pos))]
    inflecting = []
    if pos != "v" or " " not in lemma:  # interest rates, double-checked
        inflecting.append((len(pieces) - 1, pos or ("n" if " " in lemma else "")))
    if pos in ("n", ""):  # points of view, passers-by, attorneys general
        after = FUNCTION_WORDS | {"general", "martial"}
        inflecting += [(2 * index, "n") for index, word in enumerate(words[1:]) if word in after][:1]
    if pos in ("v", ""):
        inflecting.append((0, "v"))
    if pos == "v" and words[1] not in FUNCTION_WORDS:  # test drove
        inflecting.append((len(pieces) - 1, "v"))
    choices = [_STAND_INS.get(piece, [piece]) for piece in pieces]
    forms = {
        "".join(choice)
        for index, kind in inflecting
        for choice in product(*choices[:index], _inflected(pieces[index], kind), *choices[index + 1 :])
    }
    found = [Pattern(forms)]
    # An object may stand inside "give up" and "take into account", but not inside "look forward to".
    separable = words[1] in PARTICLES if len(words) == 2 else words[-1] not in FUNCTION_WORDS
    if pos in ("v", "") and separable and words[1] in PARTICLES | LINKS:
        found.append(Pattern(_inflected(words[0], "v"), (Part("particle", (" ".join(words[1:]),)),)))
    return found


def may_be(function_word: str, pos: str) -> bool:
    """Whether one of MAYBE_CONTENT can have a part of speech: "will" is no main verb, and "are" no noun."""
    if function_word in ("can", "will", "might"):
        return pos == "n"
    return pos == "v" or function_word not in LINKS or function_word == "being"
