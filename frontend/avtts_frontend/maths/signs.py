"""The signs of mathematics: what is said for each, and LaTeX's names for them."""

import unicodedata

from avtts_frontend.characters import GREEK
from avtts_frontend.vocabulary import table, word_set

RELATIONS = table("""= equals, ≠ is not equal to, < is less than, > is greater than,
    ≤ is less than or equal to, ≥ is greater than or equal to, ⩽ is less than or equal to,
    ⩾ is greater than or equal to, ≈ is approximately, ≃ is approximately, ≡ is equivalent to,
    ≢ is not equivalent to, ≅ is congruent to, ∼ is similar to, ~ is similar to,
    ∝ is proportional to, ≪ is much less than, ≫ is much greater than, ∈ is in, ∉ is not in,
    ∋ contains, ⊂ is a subset of, ⊆ is a subset of or equal to, ⊊ is a proper subset of,
    ⊄ is not a subset of, ⊈ is not a subset of, ⊃ is a superset of, ⊇ is a superset of or equal to,
    ⊥ is perpendicular to, ⟂ is perpendicular to, ∥ is parallel to, ∣ divides, ∤ does not divide,
    ≔ is defined as, ≜ is defined as, → to, ↦ maps to, ← gets, ⇒ implies, ⟹ implies,
    ⇐ is implied by, ⇔ if and only if, ⟺ if and only if, ↔ if and only if,
    ⇌ is in equilibrium with, ⊢ proves, ⊨ entails, ≺ precedes, ≻ succeeds,
    ≮ is not less than, ≯ is not greater than, ≰ is not less than or equal to,
    ≱ is not greater than or equal to, ≉ is not approximately, ≇ is not congruent to,
    ∦ is not parallel to, ⊋ is a proper superset of, ≲ is at most about, ≳ is at least about,
    ≦ is less than or equal to, ≧ is greater than or equal to, ≐ is approximately,
    ≒ is approximately, ⇏ does not imply, ⪯ precedes or equals, ⪰ succeeds or equals""")
OPERATORS = table("""+ plus, - minus, − minus, – minus, ± plus or minus, ∓ minus or plus, × times,
    · times, ⋅ times, * times, ∗ times, ÷ divided by, / over, ⁄ over, ∪ union, ∩ intersect,
    ∖ minus, ∘ composed with, ∧ and, ∨ or, ¬ not, ⊕ direct sum, ⊗ tensor, ∀ for all,
    ∃ there exists, ∄ there is no, ∴ therefore, ∵ because, ∠ angle, ∡ angle, △ triangle,
    ∂ partial, ∇ del, ⊻ exclusive or, ⊙ circle dot, ↑ up arrow, ↓ down arrow,
    # the number of, & and, @ at""")
LARGE = table("""∑ sum, ∏ product, ∫ integral, ∬ double integral, ∭ triple integral,
    ∮ contour integral, ⋃ union, ⋂ intersection, ⨁ direct sum, ⨂ tensor product""")
ROOTS = table("√ square, ∛ cube, ∜ fourth")
CONSTANTS = table("""∞ infinity, ∅ the empty set, ℝ the real numbers, ℕ the natural numbers,
    ℤ the integers, ℚ the rational numbers, ℂ the complex numbers, ℏ H. bar, ħ H. bar, ℓ L.,
    ℵ aleph, … dot dot dot, ⋯ dot dot dot, ⋮ dot dot dot, ⋱ dot dot dot, ϵ epsilon, ϕ phi,
    ϑ theta, ∆ delta, ⊤ transpose, ? what, □ blank, $ dollars""") | {
    letter: name for small, name in GREEK.items() for letter in (small, small.upper())
}
SUFFIXES = table("""! factorial, % percent, ° degrees, ' prime, ′ prime, ’ prime, ″ double prime,
    † dagger""")
FUNCTIONS = table("""sin sine, cos cosine, tan tangent, sec secant, csc cosecant, cosec cosecant,
    cot cotangent, arcsin arc sine, arccos arc cosine, arctan arc tangent, sinh hyperbolic sine,
    cosh hyperbolic cosine, tanh hyperbolic tangent, log log, lg log, ln the natural log,
    exp the exponential, det the determinant, dim the dimension, ker the kernel, deg the degree,
    gcd the G. C. D., lcm the L. C. M., arg the argument, tr the trace, Pr the probability,
    Var the variance, Cov the covariance, Re the real part, Im the imaginary part, sgn the sign,
    abs the absolute value, sqrt the square root""")
BOUNDS = table("""lim limit, limsup limit superior, liminf limit inferior, max maximum, min minimum,
    sup supremum, inf infimum, argmax arg max, argmin arg min""")
ACCENTS = table("""hat hat, widehat hat, bar bar, overline bar, tilde tilde, widetilde tilde,
    dot dot, ddot double dot""")
FENCES = table("| the absolute value of, ‖ the norm of, ⌊ the floor of, ⌈ the ceiling of")
CLOSERS = table("( ), [ ], ⦃ ⦄, | |, ‖ ‖, ⌊ ⌋, ⌈ ⌉, ⟨ ⟩")
"""⦃ and ⦄ stand for braces that are seen, as those of a set."""

COMMANDS = table(r"""ne ≠, neq ≠, lt <, gt >, le ≤, leq ≤, leqslant ≤, ge ≥, geq ≥, geqslant ≥,
    approx ≈, simeq ≃, equiv ≡, cong ≅, sim ∼, propto ∝, ll ≪, gg ≫, in ∈, notin ∉, ni ∋, subset ⊂,
    subseteq ⊆, subsetneq ⊊, nsubseteq ⊈, supset ⊃, supseteq ⊇, perp ⊥, parallel ∥, mid ∣, nmid ∤,
    coloneqq ≔, triangleq ≜, to →, rightarrow →, longrightarrow →, mapsto ↦, gets ←, leftarrow ←,
    Rightarrow ⇒, Longrightarrow ⇒, implies ⇒, Leftarrow ⇐, iff ⇔, Leftrightarrow ⇔,
    Longleftrightarrow ⇔, leftrightarrow ↔, rightleftharpoons ⇌, vdash ⊢, models ⊨, prec ≺, succ ≻,
    pm ±, mp ∓, times ×, cdot ·, ast *, star *, div ÷, cup ∪, cap ∩, setminus ∖, backslash ∖,
    circ ∘, land ∧, wedge ∧, lor ∨, vee ∨, neg ¬, lnot ¬, oplus ⊕, otimes ⊗, forall ∀, exists ∃,
    nexists ∄, therefore ∴, because ∵, angle ∠, measuredangle ∠, triangle △, partial ∂, nabla ∇,
    sum ∑, prod ∏, int ∫, iint ∬, iiint ∭, oint ∮, bigcup ⋃, bigcap ⋂, sqrt √, infty ∞,
    emptyset ∅, varnothing ∅, hbar ℏ, ell ℓ, aleph ℵ, dots …, ldots …, cdots …, vdots ⋮, ddots ⋱,
    varepsilon ε, varphi φ, vartheta θ, varrho ρ, top ⊤, intercal ⊤, square □, Box □, prime ′,
    degree °, dagger †, vert |, lvert |, rvert |, Vert ‖, lVert ‖, rVert ‖, | ‖, lfloor ⌊, rfloor ⌋,
    lceil ⌈, rceil ⌉, langle ⟨, rangle ⟩, { ⦃, } ⦄, lbrace ⦃, rbrace ⦄, colon :, % %, # #, $ $,
    nless ≮, ngtr ≯, nleq ≰, ngeq ≱, ncong ≇, nparallel ∦, supsetneq ⊋, lesssim ≲, gtrsim ≳, leqq ≤,
    geqq ≥, doteq ≐, preceq ⪯, succeq ⪰, nRightarrow ⇏, impliedby ⇐, longmapsto ↦, uparrow ↑,
    downarrow ↓, longleftarrow ←, longleftrightarrow ↔, leftrightharpoons ⇌, bot ⊥, bullet ·,
    odot ⊙, veebar ⊻, bigoplus ⨁, bigotimes ⨂, smallsetminus ∖, dotsc …, dotsb …, varsigma σ,
    R ℝ, N ℕ, Z ℤ, Q ℚ, C ℂ""")
COMMANDS |= {name: letter for letter, name in GREEK.items()}
COMMANDS |= {name.title(): letter.upper() for letter, name in GREEK.items()}
FRACTIONS = word_set("frac dfrac tfrac cfrac sfrac nicefrac")
PROSE = word_set("text textrm textbf textit textsf texttt mbox mathrm operatorname emph si unit")
UNSAID = word_set("""left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr limits
    nolimits displaystyle textstyle scriptstyle nonumber notag hline mathbf mathit mathsf mathcal
    mathscr mathfrak mathtt mathop boldsymbol bm rm bf boxed underline cancel
    bcancel xcancel ensuremath mathrel mathbin pmb substack Biggl Biggr small large Large qed
    ! , ; : >""")
"""Commands that change only how what follows them looks."""
UNSAID_WITH_ARGUMENT = word_set(
    "label tag color textcolor phantom hphantom vphantom hspace vspace sout"
)


def sign_name(sign: str) -> str:
    """What is said for a sign by itself. One that no table has goes by its Unicode name."""
    if sign in LARGE:
        return f"the {LARGE[sign]} of"
    if sign in ROOTS:
        return f"the {ROOTS[sign]} root of"
    known = RELATIONS.get(sign) or OPERATORS.get(sign) or CONSTANTS.get(sign)
    return known or unicodedata.name(sign, "").lower().replace("-", " ")
