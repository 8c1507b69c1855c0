"""The equations of web pages (MathML) and of Word (OMML), turned into LaTeX."""

from xml.etree.ElementTree import Element

from avtts_frontend.vocabulary import table

_MATHML = {
    "mfrac": r"\frac{%s}{%s}",
    "binomial": r"\binom{%s}{%s}",
    "mroot": r"\sqrt[%s]{%s}",
    **dict.fromkeys(("msup", "mover"), "%s^{%s}"),
    **dict.fromkeys(("msub", "munder"), "%s_{%s}"),
    **dict.fromkeys(("msubsup", "munderover"), "%s_{%s}^{%s}"),
}
_AROUND = {"msqrt": r"\sqrt{%s}", "mfenced": "(%s)", "mtext": r"\text{%s}", "mtr": r"%s\\"}
_AROUND |= {"mtable": r"\begin{matrix}%s\end{matrix}", "m": r"\begin{matrix}%s\end{matrix}"}
_OMML = {
    "f": r"\frac{%(num)s}{%(den)s}",
    "sSup": "%(e)s^{%(sup)s}",
    "sSub": "%(e)s_{%(sub)s}",
    "sSubSup": "%(e)s_{%(sub)s}^{%(sup)s}",
    "limLow": "%(e)s_{%(lim)s}",
    "bar": r"\bar{%(e)s}",
}
_ACCENTS = table(
    "¯ bar, ‾ bar, \u0305 bar, ^ hat, \u0302 hat, → vec, \u20d7 vec, ˙ dot, \u0307 dot"
)
_ESCAPES = str.maketrans(
    {"{": r"\{", "}": r"\}", "&": r"\&", "\\": "∖", "\u2061": "", "\u2062": ""}
)


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def from_mathml(element: Element) -> str:
    name = local_name(element)
    if name.startswith("annotation") or name == "mphantom":
        return ""
    parts = [from_mathml(child) for child in element]
    if name == "mover" and len(parts) == 2 and parts[1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if name == "mfrac" and element.get("linethickness", "").rstrip("ptxem") == "0":
        name = "binomial"
    if name in _MATHML and len(parts) == _MATHML[name].count("%s"):
        return _MATHML[name] % tuple(parts[:: -1 if name == "mroot" else 1])
    joint = {"mtr": "&", "mfenced": ","}.get(name, " ")
    return _AROUND.get(name, "%s") % (
        joint.join(parts) or (element.text or "").strip().translate(_ESCAPES)
    )


def from_omml(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return (element.text or "").translate(_ESCAPES)
    if element.find("{*}rPr/{*}vanish") is not None:
        return ""
    children = [(local_name(c), from_omml(c)) for c in element if local_name(c) != "del"]
    parts = dict.fromkeys(("e", "num", "den", "sup", "sub", "lim", "deg"), "") | dict(children)
    cells = [text for child, text in children if child in ("e", "mr")]
    settings = {
        local_name(setting): next(iter(setting.attrib.values()), "").translate(_ESCAPES)
        for setting in element.iterfind(f"{{*}}{name}Pr/*")
    }
    if name == "f" and settings.get("type") == "noBar":
        return _MATHML["binomial"] % (parts["num"], parts["den"])
    if name in _OMML:
        return _OMML[name] % parts
    if name == "rad":
        return (r"\sqrt[%(deg)s]{%(e)s}" if parts["deg"] else r"\sqrt{%(e)s}") % parts
    if name == "nary":
        bounds = (
            f"{mark}{{{parts[key]}}}" for mark, key in (("_", "sub"), ("^", "sup")) if parts[key]
        )
        return f"{settings.get('chr', '∫')}{''.join(bounds)} {parts['e']}"
    if name == "acc":
        return rf"\{_ACCENTS.get(settings.get('chr', ''), 'hat')}{{{parts['e']}}}"
    if name == "d":
        return settings.get("begChr", "(") + ",".join(cells) + settings.get("endChr", ")")
    if name in ("m", "eqArr", "mr"):
        return _AROUND.get(name, "%s") % ("&" if name == "mr" else r"\\").join(cells)
    return "".join(text for _, text in children) + " " * (name == "fName")
