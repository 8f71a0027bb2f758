"""A table as Markdown and as LaTeX. Users' names stay text in both, and the LaTeX needs no package."""

import re
import unicodedata

from nrlflow.report.cells import ScoreTable

MARKDOWN_MARKS = {"": "{}", "winner": "**{}**", "tie": "<ins>{}</ins>"}
LATEX_MARKS = {"": "{}", "winner": r"\textbf{{{}}}", "tie": r"\underline{{{}}}"}
GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi "
    "mathit{o} pi rho varsigma sigma tau upsilon phi chi psi omega"
)
LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "$": r"$\$$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "†": r"$^\dagger$",
    "²": "$^2$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
    **{character: "\\" + character for character in "&%#_{}"},
    **{
        letter: f"{{\\{name}}}"
        for letter, name in zip("ßæÆœŒøØłŁ", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"], strict=True)
    },
    **{chr(0x3B1 + place): f"$\\{name}$" for place, name in enumerate(GREEK.split())},
}
# LaTeX's command for each combining accent that its default fonts have.
LATEX_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# In a document that loads graphicx, a table that is wider than the text shrinks to fit.
FIT_WIDTH = (
    r"\providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
)


def markdown(table: ScoreTable) -> str:
    def escape(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))

    rows = [[MARKDOWN_MARKS[cell.mark].format(escape(cell.text)) for cell in row] for row in table.rows]
    lines = [list(map(escape, table.header)), ["---", *["--:"] * (len(table.header) - 1)], *rows]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    footnotes = "\n".join(f"- {escape(text)}" for text in table.footnotes)
    return "\n\n".join(filter(None, [f"## {escape(table.title)}", grid, table.note, footnotes])) + "\n"


def latex(table: ScoreTable) -> str:
    rows = [[LATEX_MARKS[cell.mark].format(_latex_text(cell.text)) for cell in row] for row in table.rows]
    header, *body = (" & ".join(line) + r" \\" for line in [list(map(_latex_text, table.header)), *rows])
    opening = [
        r"\begin{table}[htbp]",
        rf"\caption{{{_latex_text(f'{table.title}. {table.note}')}}}",
        FIT_WIDTH,
    ]
    tabular = [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\hline", header, r"\hline", *body]
    notes = (
        [rf"\par\smallskip\footnotesize {_latex_text(' '.join(table.footnotes))}"] if table.footnotes else []
    )
    return "\n".join([*opening, *tabular, r"\hline", r"\end{tabular}}", *notes, r"\end{table}", ""])


def _latex_text(text: str) -> str:
    written = "".join(map(_latex_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub("-(?=-)", "-{}", written)  # two hyphens would be set as a dash


def _latex_character(character: str) -> str:
    if character in LATEX_WORDS:
        return LATEX_WORDS[character]
    if character.isascii() and character.isprintable():
        return character
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in LATEX_ACCENTS:
        return f"\\{LATEX_ACCENTS[accents[0]]}{{{letter}}}"
    # XeTeX and LuaTeX can set any character, but pdfTeX stops at one that it has no font for.
    code = rf"{{[U+{ord(character):04X}]}}\hspace{{0pt}}"
    return rf"\ifdefined\Umathchar {character}\else{code}\fi{{}}" if character.isprintable() else code
