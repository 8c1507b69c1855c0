"""Classes of English words that several stages need."""


def sequence(words: str) -> tuple[str, ...]:
    """The words of a list that is set out with spaces, in order."""
    return tuple(words.split())


def word_set(words: str) -> frozenset[str]:
    """The same, in no order."""
    return frozenset(words.split())


def table(rows: str) -> dict[str, str]:
    """A mapping that is set out as "key its value, key its value"."""
    pairs = (row.split() for row in rows.split(","))
    return {key: " ".join(value) for key, *value in pairs}


DETERMINERS = word_set("a an the this that these those my your his her its our their each every")
PRONOUNS = word_set("i you he she it we they me him us them")
PREPOSITIONS = word_set("""of in on at to for with by from into onto about over under through
    between among against during without within across along around behind beyond toward towards
    upon despite near per via than""")
CONJUNCTIONS = word_set("""and but or nor so yet because although though while whereas unless until
    since if when whenever where wherever whether after before as""")
QUESTION_WORDS = word_set("who whom whose what which when where why how")
AUXILIARIES = word_set("""am is are was were be been being has have had do does did will would shall
    should can could may might must""")
FUNCTION_WORDS = DETERMINERS | PRONOUNS | PREPOSITIONS | CONJUNCTIONS | QUESTION_WORDS | AUXILIARIES

SENTENCE_OPENERS = frozenset(
    word.capitalize()
    for word in FUNCTION_WORDS
    | word_set("""there here then now today yesterday tomorrow however meanwhile still also not no
        yes please some many most all both one everyone nobody nothing let don't it's that's there's
        he's she's we're they're i'm i've i'll we'll let's you're later next finally thanks""")
) - {"May", "Will"}
"""Capitalised words that are seldom names, so that they show where a sentence starts."""

TITLES = table("""mr mister, mrs missus, ms miz, mx mix, messrs messrs, dr doctor, drs doctors,
    prof professor, rev reverend, fr father, hon honorable, pres president, gov governor,
    sen senator, rep representative, gen general, col colonel, maj major, capt captain, cpt captain,
    lt lieutenant, sgt sergeant, cpl corporal, pvt private, adm admiral, cmdr commander,
    brig brigadier, det detective, insp inspector, supt superintendent, atty attorney,
    amb ambassador, msgr monsignor, mme madame, mlle mademoiselle, st saint, ste saint, mt mount,
    ft fort, rt right, gens generals, sens senators, reps representatives""")
"""Abbreviations that stand before a name."""

RANKS = word_set("King Queen Pope Emperor Empress Tsar Czar Kaiser Prince Sultan Pharaoh Duke")

LABELS = word_set("""chapter part section act scene volume vol book phase stage type class level
    grade article appendix annex table figure fig episode title category group plan option vitamin
    exhibit series model mark step round tier division schedule war bowl psalm canto unit lesson
    apollo form gate row block team side point letter hepatitis version size zone track""")
"""Nouns that a letter or a Roman numeral may follow as a name."""

SHORT_WORDS = FUNCTION_WORDS | word_set("""go hi no oh ok up ah ha ox ex ace act add age ago aid aim
    air all ant any ape app arc arm art ash ask ate awe axe bad bag ban bar bat bay bed bee beg bet
    bid big bin bit boo bow box boy bud bug bun bus buy bye cab cap car cat cop cow cry cub cue cup
    cut dad dam day den dew die dig dim dip dog dot dry due dug dye ear eat egg ego elf end era eve
    eye fan far fat fax fed fee few fig fin fit fix flu fly fog fox fry fun fur gap gas gay gel gem
    get god got gum gun gut guy gym ham hat hay hen hey hid hip hit hop hot hub hug huh hut ice ill
    ink inn jam jar jaw jet job jog joy key kid kit lab lap law lay led leg let lid lie lip lit log
    lot low mad man map mat max men met mid min mix mob mom mop mud mug mum nap net new nil nod non
    not now nut oak odd off oil old one opt out owe owl own pad pan pat paw pay pen pet pie pig pin
    pit pod pop pot pro pub put rag ram ran rap rat raw ray red rib rid rim rob rod rot row rub rug
    run sad sat saw say sea see set sew sex shy sin sip sir sit six ski sky son spa spy sub sue sum
    sun tab tag tan tap tax tea ten tie tin tip toe ton too top toy try tub two ugh use van vet vow
    war wax way web wed wet wig win wit won wow yay yep yes zip zoo tom bob joe jim sam ben ann amy
    dan tim lee los las san rio""")
"""Everyday words of up to three letters. Other strings so short are mostly abbreviations."""

WORDS_OR_INITIALS = word_set("US IT WHO AM LED ERA SAT ACT")
"""In capitals these are spelled, unless the words around them are in capitals too."""
