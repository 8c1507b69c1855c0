"""Abbreviations, in lower case and without their periods, and what they stand for."""

from avtts_frontend.vocabulary import TITLES, sequence, table, word_set

MONTH_NAMES = sequence("""january february march april may june july august september october
    november december""")
MONTHS = {name[:size]: name for name in MONTH_NAMES for size in (3, 9)} | {"sept": "september"}
"""Full names are here too."""

DAYS = table("""mon Monday, tue Tuesday, tues Tuesday, wed Wednesday, thu Thursday, thur Thursday,
    thurs Thursday, fri Friday, sat Saturday, sun Sunday""")

STREETS = table("""st Street, ave Avenue, av Avenue, blvd Boulevard, rd Road, dr Drive, ln Lane,
    ct Court, pl Place, sq Square, hwy Highway, pkwy Parkway, expy Expressway, fwy Freeway,
    ter Terrace, cir Circle""")

BEFORE_NUMBERS = table("""no number, nos numbers, p page, pp pages, pg page, vol volume,
    vols volumes, ch chapter, chap chapter, sec section, sect section, fig figure, figs figures,
    eq equation, art article, para paragraph, ext extension, apt apartment, ste suite, rm room,
    fl floor, rte route, rt route, c circa, ca circa, est established, op opus, ver version,
    tel telephone, ep episode, pt part, ref reference, b born, d died, pop population, max maximum,
    min minimum, eqs equations, eqn equation, refs references, tab table, ll lines, chs chapters,
    arts articles, cl clause""")

ALWAYS = table("""etc et cetera, vs versus, approx approximately, dept department, govt government,
    inc incorporated, corp corporation, ltd limited, bros brothers, jr junior, sr senior,
    assn association, intl international, misc miscellaneous, avg average, blvd boulevard,
    hwy highway, pkwy parkway, bldg building, attn attention, appt appointment, acct account,
    asst assistant, mgr manager, mgmt management, mfg manufacturing, qty quantity, amt amount,
    tbsp tablespoon, tsp teaspoon, lbs pounds, hrs hours, mins minutes, yrs years, pls please,
    plz please, thx thanks, incl including, excl excluding, esq esquire, cf compare, viz namely,
    mph miles per hour, kg kilograms, km kilometers, btw by the way, utd United, doz dozen,
    ctrl control, cmd command, eg for example, ie that is, stdin standard in,
    stdout standard out, stderr standard error""")
"""These are no words, so they need no period."""

WITH_PERIOD = table("""co company, univ university, esp especially, assoc associate, ft feet,
    oz ounces, lb pound, hr hour, yr year, wk week, pkg package, natl national, ed edition,
    eds editors, calif California, fla Florida, ariz Arizona, colo Colorado, conn Connecticut,
    mich Michigan, minn Minnesota, okla Oklahoma, tenn Tennessee, wis Wisconsin, ibid ibid,
    al al, dist district, atty attorney, secy secretary, inst institute, ave avenue""")

NEWS_STATES = table("""ala Alabama, ark Arkansas, del Delaware, ga Georgia, ill Illinois,
    ind Indiana, kan Kansas, ky Kentucky, la Louisiana, md Maryland, mass Massachusetts,
    miss Mississippi, mo Missouri, mont Montana, neb Nebraska, nev Nevada, ore Oregon,
    pa Pennsylvania, tex Texas, vt Vermont, va Virginia, wash Washington, wyo Wyoming""")
"""As newspapers write them after a town or a party: "Salem, Ore." and "D-Ore."."""

BOOKS = table("""Gen Genesis, Ex Exodus, Exod Exodus, Lev Leviticus, Num Numbers, Deut Deuteronomy,
    Josh Joshua, Judg Judges, Sam Samuel, Kgs Kings, Chr Chronicles, Chron Chronicles, Neh Nehemiah,
    Ps Psalm, Psa Psalm, Prov Proverbs, Eccl Ecclesiastes, Isa Isaiah, Jer Jeremiah, Ezek Ezekiel,
    Lam Lamentations, Dan Daniel, Hos Hosea, Mic Micah, Hab Habakkuk, Zech Zechariah, Mal Malachi,
    Matt Matthew, Mt Matthew, Mk Mark, Lk Luke, Jn John, Rom Romans, Cor Corinthians, Gal Galatians,
    Eph Ephesians, Phil Philippians, Col Colossians, Thess Thessalonians, Tim Timothy, Heb Hebrews,
    Jas James, Pet Peter, Rev Revelation""")
"""Of the Bible, as written before a chapter and verse."""

CODE_WORDS = table("""stdin standard in, stdout standard out, stderr standard error, id I. D.,
    ids I. D. -s, chmod C. H. mod, etc et see, usr user, src source, tmp temp, std standard,
    cli C. L. I., ui U. I., os O. S., io I. O., ip I. P., api A. P. I., url U. R. L., py py,
    uri U. R. I., utf U. T. F., uuid U. U. I. D., stdio standard I. O., img image, msg message,
    btn button, cfg config, pkg package, fmt format, sqrt square root, str string, ok okay,
    arr array, ptr pointer, vec vec, idx index, ctx context, nan nan""")
"""As programmers say them."""

INITIALISMS = word_set("""aka asap phd tv fyi api url cpu gpu usa uk usb faq diy ceo dna fbi suv
    omg idk imo utf cli sdk ide uri aws npm ui ux""")
"""Spelled in any case."""

NOT_PLAIN = frozenset(
    {*TITLES, *STREETS, *DAYS, *BEFORE_NUMBERS, *ALWAYS, *WITH_PERIOD, *INITIALISMS}
    | {*"efghjklmnoqrstuvwxyz", "ok", "ii", "iii", "iv", "vi", "vii", "viii", "ix"}
    | {"gov't", "int'l", "nat'l", "cont'd", "feat", "rs", "kr", *NEWS_STATES}
    | MONTHS.keys() - MONTH_NAMES
)
"""Words in lower case that a rule may read otherwise than as they stand."""
