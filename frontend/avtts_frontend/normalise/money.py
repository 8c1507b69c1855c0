"""Sums of money."""

import re

from avtts_frontend.normalise.measures import PER, per
from avtts_frontend.normalise.numerals import NUMBER, SCALES, cardinal, decimal, plural
from avtts_frontend.normalise.rules import Match, is_attribute, rule, word_before
from avtts_frontend.vocabulary import table

CURRENCIES = table("""$ dollar, £ pound, € euro, ¥ yen, ₩ won, ₹ rupee, ₽ ruble, ₿ bitcoin, ₺ lira,
    ₪ shekel, ₱ peso, ₦ naira, ฿ baht, ₫ dong, ₴ hryvnia, ¢ cent, US$ U. S. dollar, R$ real,
    A$ Australian dollar, AU$ Australian dollar, C$ Canadian dollar, CA$ Canadian dollar,
    NZ$ New Zealand dollar, HK$ Hong Kong dollar, S$ Singapore dollar, USD U. S. dollar, EUR euro,
    GBP pound, JPY yen, CNY yuan, RMB yuan, INR rupee, CHF Swiss franc, CAD Canadian dollar,
    AUD Australian dollar, NZD New Zealand dollar, KRW won, MXN peso, BTC bitcoin, Rs rupee,
    Rs. rupee, SEK Swedish krona, NOK Norwegian krone, DKK Danish krone, PLN zloty, ZAR rand,
    BRL real, SGD Singapore dollar, HKD Hong Kong dollar, AED dirham, RUB ruble,
    kr krone, kr. krone""")
_SHORT_SCALES = table(
    """k thousand, m million, mm million, mn million, b billion, bn billion, t trillion,
    tn trillion, lakhs lakh, crores crore, cr crore"""
)
_COINS = {"pound": ("penny", "pence"), "rupee": ("paisa", "paise")}
_CODES = "|".join(code for code in CURRENCIES if len(code) == 3 and code.isalpha())
_SIGN = "[$£€¥₩₹₽₿₺₪₱₦฿₫₴]"
_SCALE = rf"(?i:[ -]?({SCALES}|lakhs?|crores?|cr|mm|[mbt]n|[kmbt])\b(?!['-][a-z]{{1,2}}\b|-shirt))?"
# Thousands as they are grouped in India, in Switzerland, and in much of Europe.
_GROUPED = (
    r"\d\d?(?:,\d\d){1,4},\d{3}(?:\.\d\d?)?|\d{1,3}(?:'\d{3}){1,4}(?:\.\d\d?)?|[1-9]\d{0,2}"
    r"(?: \d{3}){1,4}"
)
_AMOUNT = rf"((?:{_GROUPED})(?!\d)|{NUMBER}){_SCALE}"


def _sum(amount: str, scale: str | None, currency: str, singular: bool) -> str:
    name, amount = currency if singular else plural(currency), re.sub("[' ]", "", amount)
    if currency == "euro" and not scale and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", amount):
        amount = amount.replace(".", "")
    if scale:
        return f"{decimal(amount)} {_SHORT_SCALES.get(scale.lower(), scale)} {name}"
    whole, _, part = amount.replace(",", "").partition(".")
    whole, part = whole.lstrip("0") or "0", part.rstrip("0")
    has_cents = currency.endswith(("dollar", "euro", "pound", "peso", "franc", "rupee"))
    if part and (len(part) > 2 or not has_cents):
        return f"{decimal(amount)} {name}"
    words = f"{decimal(whole)} {currency if whole == '1' else name}"
    if not part:
        return words
    cents = int(part.ljust(2, "0"))
    coin = _COINS.get(currency, ("cent", "cents"))
    small = f"{cardinal(cents)} {coin[cents != 1 and (not singular or currency == 'pound')]}"
    return small if whole == "0" else f"{words} {'and' * (not singular)} {small}"


@rule(
    "digit sign letter",
    r"(€ ?|R\$ ?|EUR ?)?(\d{1,3}(?:[. ]\d{3}){1,4}(?=,\d\d\b)|\d{1,3}(?:\.\d{3}){2,4}|\d{1,9}(?=,))"
    r"(?:,(\d\d))?+(?!,?\d)(?(1)| ?(€|EUR\b))",
)
def _with_decimal_comma(match: Match) -> str | None:
    if not match[3] and "." not in match[2]:
        return None
    currency = CURRENCIES[(match[1] or match[4]).strip()]
    return _sum(f"{match[2].replace('.', '')}.{match[3] or 0}", None, currency, singular=False)


@rule(
    "sign letter",
    rf"((?:[A-Z]{{1,2}})?{_SIGN}|{_CODES}|Rs\.?|kr\.?) ?(-?){_AMOUNT}"
    rf"(?: ?[-–] ?{_SIGN}?{_AMOUNT}(?![\d%]))?(\+?)(?: ({_CODES})\b|[ -]dollars?\b)?{PER}",
)
def _currency_first(match: Match) -> str | None:
    sign, minus, amount, scale, upper, upper_scale, plus, code, unit = match.groups()
    currency = CURRENCIES.get(code) or CURRENCIES.get(sign)
    if not currency:
        return None  # The letters before the sign are a word of their own.
    singular = is_attribute(match) or match[0].endswith("dollar")
    words = _sum(amount, scale, currency, singular)
    if upper:
        if not scale and (upper_scale or "." not in amount):
            words = decimal(re.sub("[' ]", "", amount))
        words += " to " + _sum(upper, upper_scale, currency, singular)
    return f"{'minus' * len(minus)} {words} {'plus' * len(plus)} {per(unit)}"


@rule("digit", rf"{_AMOUNT} ?((?:{_SIGN}|¢)(?! ?\.?\d)|(?:{_CODES}|kr|Rs)\b){PER}")
def _currency_last(match: Match) -> str | None:
    currency = CURRENCIES.get(match[3])
    return currency and f"{_sum(match[1], match[2], currency, is_attribute(match))} {per(match[4])}"


@rule("digit", r"([1-9]\d?)p\b")
def _pence(match: Match) -> str | None:
    is_time = word_before(match) == "at"
    return None if is_time else _sum(f"0.{match[1]:0>2}", None, "pound", singular=False)
