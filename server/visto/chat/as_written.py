"""Narrows Markdown's rules, so that formatting changes no number, sign or address."""

import re
from bisect import bisect
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

BlockRule = Callable[[StateBlock, int, int, bool], bool]
InlineRule = Callable[[StateInline, bool], bool]

_DEEPEST = 12
"""The parser drops what is nested deeper than 20."""
_NUMBER = r" *[-+€$£]? ?\d"
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|@)\S*")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"[^\W_]\S*\Z"), re.compile(r"(?:(?!<br|</)\S)*?[^\W_]")
_IN_A_BLOCK = ["paragraph", "reference", "blockquote"]


def everywhere(markdown: MarkdownIt) -> None:
    blocks, inline = markdown.block.ruler, markdown.inline.ruler
    # "> 50 €", "# 48213" and "+ 34 600" keep their signs, and "```48213" its number.
    blocks.at(
        "blockquote", _unless(rf">(=|{_NUMBER})", rules_block.blockquote), {"alt": [*_IN_A_BLOCK, "list"]}
    )
    blocks.at("heading", _unless(rf"#{_NUMBER}", rules_block.heading), {"alt": _IN_A_BLOCK})
    blocks.at("list", _unless(rf"\+{_NUMBER}", rules_block.list_block), {"alt": _IN_A_BLOCK})
    blocks.at(
        "fence", _unless(r"(?!(`+|~+) ?[a-z+#]* *$)", rules_block.fence), {"alt": [*_IN_A_BLOCK, "list"]}
    )
    blocks.at("table", _table, {"alt": ["paragraph", "reference"]})
    inline.at("emphasis", _around_words(rules_inline.emphasis.tokenize))
    inline.at("strikethrough", _around_words(rules_inline.strikethrough.tokenize))
    markdown.core.ruler.after("inline", "list_markers", _list_markers)


def in_a_chat(markdown: MarkdownIt) -> None:
    """Turn off the Markdown that nobody means in a chat: "[Note]: x", "&copy;", underlining and "\\"."""
    markdown.disable(["reference", "entity", "lheading"])
    markdown.inline.ruler.before("escape", "backslashes", _backslashes)


def _unless(start: str, rule: BlockRule) -> BlockRule:
    pattern = re.compile(start)

    def narrowed(state: StateBlock, line: int, end: int, silent: bool) -> bool:
        is_text = pattern.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
        return not is_text and state.level < _DEEPEST and rule(state, line, end, silent)

    return narrowed


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A table would drop the cells that its heading has no column for."""
    if line < state.env.get("no table before", 0):  # Or each of a refused table's rows would be tried anew.
        return False
    known = len(state.tokens)
    if not (is_table := rules_block.table(state, line, end, silent)) or silent:
        return is_table
    columns = sum(token.type == "th_open" for token in state.tokens[known:])
    rows = (state.src[state.bMarks[row] : state.eMarks[row]].strip() for row in range(line, state.line))
    if any("".join(escapedSplit(row.removeprefix("|"))[columns:]).strip() for row in rows):
        del state.tokens[known:]
        state.env["no table before"], state.line = state.line, line
        return False
    return True


def _around_words(rule: InlineRule) -> InlineRule:
    """No emphasis starts or ends inside a word, as in "2*3*4", nor inside a path or an address."""

    def narrowed(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.delimiters)
        if not rule(state, silent):
            return False
        reach = 16 if state.src[start] == "_" or _in_an_address(state, start) else 1
        before = state.src[max(0, start - reach) : start].rpartition(">")[2].rpartition("[")[2]
        after = state.src[state.pos : min(state.posMax, state.pos + reach)]
        for delimiter in state.delimiters[known:]:
            delimiter.open &= not (_WORD_BEFORE.search(before) or (before.endswith("/") and reach > 1))
            delimiter.close &= not _WORD_AFTER.match(after)
        return True

    return narrowed


def _in_an_address(state: StateInline, position: int) -> bool:
    found = state.env.setdefault("addresses", {})
    if state.src not in found:
        found[state.src] = [edge for match in _ADDRESS.finditer(state.src) for edge in match.span()]
    return bisect(found[state.src], position) % 2 == 1


def _backslashes(state: StateInline, silent: bool) -> bool:
    if not state.src.startswith(("\\\\", "\\\n"), state.pos, state.posMax):
        return False
    kept = state.src[state.pos : state.pos + 2].rstrip()
    state.pending += "" if silent else kept
    state.pos += len(kept)
    return True


def _list_markers(state: StateCore) -> None:
    """A list whose markers a browser would not show as they were written becomes lines of text."""
    lists: list[tuple[Token, list[int]]] = []
    marked: dict[int, str] = {}
    for at, token in enumerate(state.tokens):
        if token.type.endswith("_list_open"):
            lists.append((token, []))
        elif token.type == "list_item_open":
            lists[-1][1].append(at)
        elif token.type.endswith("_list_close"):
            start, items = lists.pop()
            if not _is_faithful(start, [state.tokens[item : item + 3] for item in items]):
                start.hidden = token.hidden = True
                marked |= {item: state.tokens[item].info + start.markup for item in items}
    if marked:
        state.tokens[:] = _as_text(state.tokens, marked)


def _is_faithful(start: Token, items: list[list[Token]]) -> bool:
    if start.type == "bullet_list_open":  # Alone, "- 5 €" is a number.
        return len(items) > 1 or start.level > 0 or not re.match(_NUMBER, items[0][-1].content)
    first = int(items[0][0].info)
    return all(item[0].info + start.markup == f"{number}." for number, item in enumerate(items, first))


def _as_text(tokens: list[Token], marked: dict[int, str]) -> list[Token]:
    result: list[Token] = []
    is_text: list[bool] = []
    for at, token in enumerate(tokens):
        if token.type == "list_item_open":
            is_text.append(at in marked)
        if at in marked:
            marker = Token("text", "", 0, content=f"{marked[at]} ")
            if tokens[at + 1].type == "paragraph_open":
                tokens[at + 2].children = [marker, *(tokens[at + 2].children or ())]
            else:
                line = Token("inline", "", 0, children=[marker])
                result += [Token("paragraph_open", "p", 1), line, Token("paragraph_close", "p", -1)]
        elif not (token.type == "list_item_close" and is_text.pop()):
            token.hidden &= not (token.tag == "p" and is_text and is_text[-1])
            result.append(token)
    return result
