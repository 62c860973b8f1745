"""HTML outputs in the course's look. Every `str` given to these functions stays text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

THEME = Path(__file__).with_name("theme.css").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Html:
    """Markup that is safe to show, with the same thing as text for a terminal."""

    markup: str
    plain: str

    def _repr_html_(self) -> str:
        # mathjax_ignore: JupyterLab would otherwise typeset the text between two dollar signs.
        return f'<style>{THEME}</style><div class="np mathjax_ignore">{self.markup}</div>'

    def __repr__(self) -> str:
        return self.plain


def text(words: object) -> Html:
    """Words as they are: for anything that a user, a model or a tool wrote."""
    return words if isinstance(words, Html) else Html(escape(str(words)), str(words))


def prose(words: str) -> Html:
    """Our own words, in which `backticks` mark code."""
    return Html(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(words)), words)


def tag(name: str, *parts: object, style: str = "") -> Html:
    """An element around `parts`. `style` is its class."""
    inner = [text(part) for part in parts]
    opening = f'{name} class="{style}"' if style else name
    ending = "\n" if name in ("p", "pre", "li", "summary", "tr", "caption") else ""
    return Html(
        f"<{opening}>{''.join(part.markup for part in inner)}</{name}>",
        (" | " if name == "tr" else "").join(part.plain for part in inner) + ending,
    )


def link(words: str, address: str) -> Html:
    """A link to a notebook leads, on the site, to its page. The theme shows one of the two."""
    targets = {"np-link": address}
    if address.endswith(".ipynb") and "://" not in address:
        targets = {"np-in-lab": address, "np-on-site": address.removesuffix(".ipynb") + ".html"}
    anchors = (
        f'<a class="{style}" href="{escape(target)}">{escape(words)}</a>'
        for style, target in targets.items()
    )
    return Html("".join(anchors), f"{words} ({address})")


def card(*parts: object, tone: str = "") -> Html:
    """A box. `tone` is "good", "warn" or nothing."""
    return tag("div", *parts, style=f"np-card np-{tone}" if tone else "np-card")


def folded(summary: str, *parts: object) -> Html:
    return tag("details", tag("summary", summary), *parts)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], caption: str = "") -> Html:
    """A table. The caption is the place to say whether its figures are measured or computed."""
    head = tag("thead", tag("tr", *(tag("th", name) for name in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    whole = tag("table", tag("caption", prose(caption)) if caption else "", head, body)
    return Html(f'<div class="np-scroll" tabindex="0">{whole.markup}</div>', whole.plain)
