"""German inflection, separable verbs and idioms. Everything here is folded: lower case, ss for ß."""

import re

from wsd_tui.text.patterns import Part, Pattern
from wsd_tui.text.spelling import word_set

# Infinitive, stem of the third person, past, participle without ge-. "+": the weak forms exist as well.
_STRONG_VERBS = """
    backen bäck buk backen +, befehlen befiehl befahl befohlen, beginnen beginn begann begonnen,
    beissen beiss biss bissen, bergen birg barg borgen, bersten birst barst borsten,
    bewegen beweg bewog bewogen +, biegen bieg bog bogen, bieten biet bot boten, binden bind band bunden,
    bitten bitt bat beten, blasen bläs blies blasen, bleiben bleib blieb blieben,
    bleichen bleich blich blichen +, braten brät briet braten, brechen brich brach brochen,
    brennen brenn brannte brannt, bringen bring brachte bracht, denken denk dachte dacht,
    dreschen drisch drosch droschen, dringen dring drang drungen, dürfen darf durfte durft,
    empfehlen empfiehl empfahl empfohlen, empfangen empfäng empfing empfangen,
    empfinden empfind empfand empfunden, erlöschen erlisch erlosch erloschen, essen iss ass gessen,
    fahren fähr fuhr fahren, fallen fäll fiel fallen, fangen fäng fing fangen, fechten ficht focht fochten,
    finden find fand funden, flechten flicht flocht flochten, fliegen flieg flog flogen,
    fliehen flieh floh flohen, fliessen fliess floss flossen, fressen friss frass fressen,
    frieren frier fror froren, gären gär gor goren +, gebären gebier gebar geboren, geben gib gab geben,
    gedeihen gedeih gedieh gediehen, gehen geh ging gangen, gelingen geling gelang gelungen,
    gelten gilt galt golten, genesen genes genas genesen, geniessen geniess genoss genossen,
    geschehen geschieh geschah geschehen, gewinnen gewinn gewann gewonnen, giessen giess goss gossen,
    gleichen gleich glich glichen, gleiten gleit glitt glitten, graben gräb grub graben,
    greifen greif griff griffen, haben ha hatte habt, halten hält hielt halten, hängen häng hing hangen +,
    hauen hau hieb hauen +, heben heb hob hoben, heissen heiss hiess heissen, helfen hilf half holfen,
    kennen kenn kannte kannt, klingen kling klang klungen, kneifen kneif kniff kniffen,
    kommen komm kam kommen, können kann konnte konnt, kriechen kriech kroch krochen, laden läd lud laden,
    lassen läss liess lassen, laufen läuf lief laufen, leiden leid litt litten, leihen leih lieh liehen,
    lesen lies las lesen, liegen lieg lag legen, lügen lüg log logen, mahlen mahl mahlte mahlen,
    meiden meid mied mieden, melken melk molk molken +, messen miss mass messen,
    misslingen missling misslang misslungen, mögen mag mochte mocht, müssen muss musste musst,
    nehmen nimm nahm nommen, nennen nenn nannte nannt, pfeifen pfeif pfiff pfiffen,
    preisen preis pries priesen, quellen quill quoll quollen, raten rät riet raten, reiben reib rieb rieben,
    reissen reiss riss rissen, reiten reit ritt ritten, rennen renn rannte rannt, riechen riech roch rochen,
    ringen ring rang rungen, rinnen rinn rann ronnen, rufen ruf rief rufen, saufen säuf soff soffen,
    saugen saug sog sogen +, schaffen schaff schuf schaffen +, scheiden scheid schied schieden,
    scheinen schein schien schienen, schelten schilt schalt scholten, scheren scher schor schoren +,
    schieben schieb schob schoben, schiessen schiess schoss schossen, schlafen schläf schlief schlafen,
    schlagen schläg schlug schlagen, schleichen schleich schlich schlichen,
    schleifen schleif schliff schliffen +, schliessen schliess schloss schlossen,
    schlingen schling schlang schlungen, schmeissen schmeiss schmiss schmissen,
    schmelzen schmilz schmolz schmolzen, schneiden schneid schnitt schnitten,
    schrecken schrick schrak schrocken +, schreiben schreib schrieb schrieben, schreien schrei schrie schrien,
    schreiten schreit schritt schritten, schweigen schweig schwieg schwiegen,
    schwellen schwill schwoll schwollen, schwimmen schwimm schwamm schwommen,
    schwinden schwind schwand schwunden, schwingen schwing schwang schwungen,
    schwören schwör schwor schworen, sehen sieh sah sehen, sein is war wesen, senden send sandte sandt +,
    singen sing sang sungen, sinken sink sank sunken, sinnen sinn sann sonnen, sitzen sitz sass sessen,
    spinnen spinn spann sponnen, sprechen sprich sprach sprochen, spriessen spriess spross sprossen,
    springen spring sprang sprungen, stechen stich stach stochen, stehen steh stand standen,
    stehlen stiehl stahl stohlen, steigen steig stieg stiegen, sterben stirb starb storben,
    stinken stink stank stunken, stossen stöss stiess stossen, streichen streich strich strichen,
    streiten streit stritt stritten, tragen träg trug tragen, treffen triff traf troffen,
    treiben treib trieb trieben, treten tritt trat treten, trinken trink trank trunken,
    trügen trüg trog trogen, tun tu tat tan, verderben verdirb verdarb verdorben,
    vergessen vergiss vergass vergessen, verlieren verlier verlor verloren,
    verzeihen verzeih verzieh verziehen, wachsen wächs wuchs wachsen +, wägen wäg wog wogen +,
    waschen wäsch wusch waschen, weben web wob woben +, weichen weich wich wichen +, weisen weis wies wiesen,
    wenden wend wandte wandt +, werben wirb warb worben, werden wird wurde worden, werfen wirf warf worfen,
    wiegen wieg wog wogen +, winden wind wand wunden, wissen weiss wusste wusst, wollen will wollte wollt,
    sollen soll sollte sollt, ziehen zieh zog zogen, zwingen zwing zwang zwungen
"""
_STRONG = {infinitive: forms for infinitive, *forms in map(str.split, _STRONG_VERBS.split(","))}
_ALSO = {
    "sein": "bin bist sind seid sei seien seist",
    "werden": "wirst worden",
    "stehen": "stünde stünden stündest stündet",
    "helfen": "hülfe hülfen",
    "sterben": "stürbe stürben",
    "werfen": "würfe würfen",
}
_ONLY_LOOK_STRONG = ("bereiten", "begleiten", "bescheren", "verleiden", "beschwingen", "umringen")

_EITHER = "durch|hinter|über|um|unter|voll|wider|wieder"  # separable or not, depending on the sense
_ROOT = (
    "(?!igen$)(?:(?:sch[lmnrw]?|s[pt]r?|p?f[lr]?|[bgkp][lr]?|[gk]n|[dtw]r?|ch|qu|zw?|[hjlmnrsv])?"
    "[aeiouäöüy].*e[lr]?n|tun|sein)"
)
PREFIX = re.compile(
    "auseinander|zusammen|zurecht|zurück|entgegen|gegenüber|kennen|nieder|weiter|bereit|sicher|statt|empor"
    "|(?:her|hin|vor|dar?)?(?:ab|an|auf|aus|bei|durch|ein|über|um|unter|vor|weg|zu|her|hin|von|nach)"
    f"|{_EITHER}|bloss|dar|fehl|fern|fest|fort|frei|gleich|heim|hoch|klar|los|mit|nahe|offen|preis|stand"
    "|still|teil|wahr"
)
_SEPARABLE = re.compile(f"({PREFIX.pattern})({_ROOT})")
_COMPOUND = re.compile(f"(.*?[aeiouäöü].+?)({'|'.join(verb for verb in _STRONG if len(verb) > 4)})")
_INSEPARABLE = re.compile(f"(be|emp|ent|er|ge|missver|miss|ver|zer|{_EITHER})({_ROOT})")

_PLURAL_IN_ER = re.compile(
    "(amt|bad|band|bild|blatt|brett|buch|dach|dorf|ei|fach|fass|feld|geist|geld|gemüt|geschlecht|gesicht"
    "|gespenst|glas|glied|gott|grab|gras|gut|haupt|haus|holz|horn|huhn|kalb|kind|kleid|korn|kraut|lamm|land"
    "|leib|licht|lied|loch|mal|mann|maul|mund|nest|rad|rand|rind|schild|schloss|schwert|strauch|tal|tuch|tum"
    "|volk|wald|weib|wort|wurm)(?<!..ei)$"
)
_LIKE_ADJECTIVE = re.compile("(.{3,}(?:ig|lich|end)|.*(?:(?:ge|be|ver).{3,}(?:t|en)|beamt|deutsch))er?")
_OTHER_ENDINGS = {
    "um": "en a",
    "us": "en i usse ussen",
    "is": "en isse issen isses",
    "ma": "men mata",
    "a": "en",
    "o": "en i",
    "ex": "izes",
    "ix": "izen",
    "in": "innen",
    "al": "alien",
    "ip": "ipien",
    "bau": "bauten",
    "bar": "barn",
    "herz": "herzens",
    "herr": "herrn",
}
_DEGREES = {
    "gut": "besser best",
    "hoch": "hoh höher höchst",
    "nah": "näher nächst",
    "viel": "mehr meist",
    "gross": "grösser grösst",
    "gern": "lieber liebst",
}
_ENDINGS = ("", "e", "em", "en", "er", "es")

_WITH_ARTICLES = """
    an am ans, auf aufs, aus, bei beim, durch durchs, für fürs, gegen, hinter hinterm hinters, in im ins, mit,
    nach, neben, ohne, seit, über überm übers, um ums, unter unterm unters, von vom, vor vorm vors,
    zu zum zur, zwischen
"""
PREPOSITIONS = {form: forms for forms in map(str.split, _WITH_ARTICLES.split(",")) for form in forms}
CONJUNCTIONS = word_set("aber als denn doch oder sondern sowie und wie")
SUBJECTS = word_set("ich du er wir man")
_REFLEXIVES = ("sich", "mich", "dich", "uns", "euch", "mir", "dir")
_DETERMINERS = word_set("der die das dem den des").union(
    stem + end for stem in word_set("ein kein mein dein sein ihr unser eur dies jed") for end in _ENDINGS
)
_STAND_INS = word_set("etw etwas jd jdm jdn jds jmd jmdm jmdn jemand jemandem jemanden")
FUNCTION_WORDS = _DETERMINERS.union(
    PREPOSITIONS,
    CONJUNCTIONS,
    SUBJECTS,
    _REFLEXIVES,
    _STAND_INS,
    (stem + ending for stem in word_set("all ander jen manch solch welch") for ending in _ENDINGS),
    word_set("""
    sie es ihm ihn ihnen euer denen deren dessen wer wen wem was wo wann warum dass ob weil wenn obwohl
    während bevor nachdem damit bis ab trotz wegen nicht nichts auch nur noch schon so da dann dort hier ja
    nein sehr mehr dabei dafür daran darauf davon dazu zwei drei vier fünf sechs sieben acht neun zehn
    """),
)
AUXILIARIES = ("sein", "haben", "werden", "dürfen", "können", "mögen", "müssen", "sollen", "wollen")


def _umlauted(stem: str) -> str:
    """The stem with an umlaut on its last full vowel, if that can take one."""
    return re.sub(
        "(?<![aeiou])(au|aa|[aou])(?=[^aeiouäöü]*(?:e[lnr]?)?$)",
        lambda vowel: {"au": "äu", "aa": "ä", "a": "ä", "o": "ö", "u": "ü"}[vowel[0]],
        stem,
    )


def _declined(*stems: str) -> set[str]:
    return {stem + ending for stem in stems for ending in _ENDINGS}


def _noun(word: str) -> set[str]:
    match = _LIKE_ADJECTIVE.fullmatch(word)
    if match:
        return _declined(match[1]) - {match[1]} | {word + "n", word + "s"}
    if word.endswith("e"):
        return {word, word + "n", word + "s", word + "ns"}
    if re.search("..((?<!spr)(?<!schw)ung|heit|keit|schaft|ion|tät)$", word):
        return {word, word + "en"}
    forms = {word, word + "s"}
    for stem in (word, _umlauted(word)):
        if re.search("[aeiouäöü].*(?<![^e]i)e[lnr]$", word):  # Mantel, Mäntel, Mänteln
            forms |= {stem, stem.removesuffix("n") + "n", word + "en"}
        else:
            forms |= {stem + "e", stem + "en", word + "es"}
    if _PLURAL_IN_ER.search(word):
        forms |= {_umlauted(word) + "er", _umlauted(word) + "ern"}
    for ending, plurals in _OTHER_ENDINGS.items():
        if word.endswith(ending) and len(word) > 2:
            forms.update(word.removesuffix(ending) + plural for plural in plurals.split())
    return forms


def _adjective(word: str) -> set[str]:
    stem = word.removesuffix("e")
    short = re.sub("e([lr])$", r"\1", stem)  # dunkle, teure
    if word in _DEGREES:
        return _declined(word, *_DEGREES[word].split())
    stems = {stem, _umlauted(stem)} if len(re.findall("[aeiouäöü]+", stem)) == 1 else {stem}
    endings = ("er", "est", "st") if stem[-1:] in "dhstuxz" else ("er", "st")
    degrees = [base + ending for base in stems for ending in endings]
    return {word} | _declined(stem, short + "er", *degrees) | (_declined(short) - {short})


def _personal(past: str) -> set[str]:
    if past.endswith("e"):
        return {past + ending for ending in ("", "n", "st", "t")}
    return {past + ending for ending in ("", "en", "st", "est", "t", "et")}


def _conjugated(verb: str) -> tuple[set[str], set[str]]:
    """The finite forms and the past participles of a verb that has no separable prefix."""
    prefixed = _INSEPARABLE.fullmatch(verb)
    prefix, root = prefixed.groups() if prefixed and verb not in _STRONG else ("", verb)
    strong = [] if verb in _ONLY_LOOK_STRONG else _STRONG.get(root, [])
    stem = re.sub("e?n$", "", verb)
    link = "e" if re.search("([dt]|[^aeiouäöülrhmn][mn]|ch[mn])$", stem) else ""
    finite = {verb, stem + "e", stem + link + "t", stem + link + "st", re.sub("el$", "l", stem) + "e"}
    finite = {verb} if verb == "sein" else finite | {stem + "est", stem + "et"}
    participles = set()
    if not strong or "+" in strong:
        finite |= _personal(stem + link + "te")
        takes_ge = not prefixed and not re.search("[aeiouäöü].*ieren$", verb)
        participles.add(("ge" if takes_ge else "") + stem + link + "t")
    if strong:
        third, past, participle = strong[:3]
        ending = "" if third.endswith("t") or root == "werden" else "t"
        forms = {third + ending, third.removesuffix("s") + "st", *_ALSO.get(root, "").split()}
        if root not in ("sein", "haben") and ("ä" not in third or "ä" in root):
            forms.add(third)  # "gib", "komm", "kann"
        forms |= _personal(past) | _personal(_umlauted(past).removesuffix("e") + "e")
        finite.update(prefix + form for form in forms)
        participles.add((prefix if prefixed else "ge") + participle)
    return finite, participles


def _verb(verb: str) -> list[Pattern]:
    separable = _SEPARABLE.fullmatch(verb)
    if separable:
        return _prefixed(*separable.groups())
    # Any word can be the prefix of a strong verb, as in "radfahren", or only look like one.
    compound, inseparable = _COMPOUND.fullmatch(verb), _INSEPARABLE.fullmatch(verb)
    if not compound or verb in _STRONG or (inseparable and inseparable[2] in _STRONG):
        return _prefixed("", verb)
    return _prefixed("", verb) + _prefixed(*compound.groups())


def _prefixed(prefix: str, base: str) -> list[Pattern]:
    finite, participles = _conjugated(base)
    joined = {prefix + form for form in finite | _declined(base + "d", *participles)}
    if not prefix:
        return [Pattern(joined)]
    joined |= {f"{prefix}zu{base}", *_declined(f"{prefix}zu{base}d")}
    if re.fullmatch(_EITHER, prefix):
        joined |= _declined(*_conjugated(prefix + base)[1])
    imperative = re.sub("e?n$", "", base)
    return [Pattern(joined), Pattern(finite | {imperative}, (Part("clause-end", (prefix,)),))]


def _idiom(words: list[str], verb: int) -> list[Pattern]:
    """The verb, and the other words in any order. Articles vary too much to be asked for."""
    parts: list[Part] = []
    governed = False  # the word after this one is a noun that a preposition can govern
    for index, word in reversed(list(enumerate(words))):
        if index == verb or word in _DETERMINERS or word.strip("().") in _STAND_INS:
            continue
        if word in PREPOSITIONS:
            parts.append(Part("preposition" if governed else "anywhere", (word, *PREPOSITIONS[word])))
        elif word in _REFLEXIVES:
            parts.append(Part("anywhere", _REFLEXIVES))
        else:
            parts.append(Part("anywhere", (word, *sorted(_noun(word)))))
        governed = word not in PREPOSITIONS
    return [Pattern(pattern.head, (*pattern.parts, *parts)) for pattern in _verb(words[verb])]


def patterns(lemma: str, pos: str, capitals: list[bool]) -> list[Pattern]:
    """The patterns of a folded lemma; `capitals` tells which of its words began with a capital."""
    *others, last = words = lemma.split()
    verbs = [
        index
        for index, word in enumerate(words)
        if (pos == "v" or (not pos and not capitals[index]))
        and re.search("(e[lr]?n|tun|sein)$", word)
        and (word not in FUNCTION_WORDS or index == len(others))
    ]
    if others and verbs and (pos == "v" or not any(capitals[verbs[-1] :])):
        return _idiom(words, verbs[-1])
    if not last[-1].isalpha():
        return [Pattern({lemma})]
    forms = {last}
    if pos in ("n", ""):
        forms |= _noun(last)
    if pos in ("a", "r") or (not pos and not capitals[-1]):
        forms |= _adjective(last)
    if not others:
        return [Pattern(forms), *(_verb(last) if verbs else [])]
    # The adjective of "schwarzes Loch" varies with the case.
    *fixed, modifier = others
    modifiers = _declined(re.sub("e[mnrs]?$", "", modifier)) if re.search("e[mnrs]?$", modifier) else {modifier}
    return [Pattern({" ".join([*fixed, first, form]) for first in modifiers for form in forms})]
