"""The metric card, with snippets to start from: the Use tab, and all of a static Space."""

from __future__ import annotations

import os
from importlib.resources import files
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from .templating import asset, code_block, fill

_ANY_SPACE = "USER/cem_ord"


def loads_with_evaluate(space: str) -> bool:
    """`evaluate.load("user/name")` asks for name.py."""
    return space.partition("/")[2] == "cem_ord"


def card_text(space: str | None) -> str:
    return _naming(space, (files("cem_ord") / "README.md").read_text(encoding="utf-8"))


def use_html(space: str | None, *, with_api: bool) -> Markup:
    snippets = _naming(space, asset("snippets.md"))
    if with_api:
        address = space or f"http://127.0.0.1:{os.environ.get('GRADIO_SERVER_PORT', 7860)}"
        snippets += "\n" + asset("api.md").replace("ADDRESS", address)
    return fill("use", snippets=_html(snippets), card=_html(card_text(space)))


def static_page(space: str | None) -> str:
    return f"{fill('static', use=use_html(space, with_api=False))}\n"


def _naming(space: str | None, text: str) -> str:
    return text.replace(_ANY_SPACE, space) if space and loads_with_evaluate(space) else text


def _html(markdown: str) -> Markup:
    def code(_: Any, tokens: Any, index: int, *__: Any) -> str:
        return str(code_block(tokens[index].content, tokens[index].info or "text"))

    parser = MarkdownIt("js-default")
    parser.add_render_rule("fence", code)
    parser.add_render_rule("code_block", code)
    # A Space is shown in a frame, in which other sites refuse to open.
    return Markup(parser.render(markdown).replace("<a href=", '<a target="_blank" href='))
