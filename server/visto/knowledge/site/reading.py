"""From what a site sent to documents, and from all its documents to answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import pairwise
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import webencodings

from visto.knowledge.answers import Answer
from visto.knowledge.documents import formats, html, pages
from visto.knowledge.documents.blocks import Block, Document, Kind
from visto.knowledge.documents.languages import language_of
from visto.knowledge.documents.splitting import split
from visto.knowledge.site.fetching import Reply
from visto.knowledge.site.scope import resolved

PAGE_MEGABYTES = 5

_HTML = ("text/html", "application/xhtml+xml")
_OF_ANY_KIND = ("application/octet-stream", "")
_META_CHARSET = re.compile(rb"<meta[^<>]{0,100}charset=[\"']?([\w-]+)", re.I)
_LINK = re.compile(r"\[(?:\\.|[^\[\]\\]){0,500}\]\(http[^()]*\)")
_FEWEST_REPEATS = 3


@dataclass(frozen=True)
class Page:
    document: Document
    links: list[str]

    @property
    def digest(self) -> str:
        return _digest("\n".join(block.text for block in self.document.blocks))


def megabytes_for(url: str, type: str) -> int:
    """0 for what is neither a page nor a PDF."""
    if type == "application/pdf" or (type in _OF_ANY_KIND and _path(url).suffix.lower() == ".pdf"):
        return formats.PDF.megabytes
    return PAGE_MEGABYTES if type in _HTML else 0


def read(reply: Reply) -> Page:
    if reply.type not in _HTML:
        language = language_of(PurePosixPath(_path(reply.url).stem).suffix.lstrip("."))
        return Page(replace(formats.PDF.read(reply.content), language=language), [])
    meta = _META_CHARSET.search(reply.content[:2048])
    charset = webencodings.lookup(reply.charset or (meta[1].decode() if meta else ""))
    root = html.parse(webencodings.decode(reply.content, charset or webencodings.UTF8)[0])
    base = pages.base_of(root, reply.url) or reply.url
    hrefs = [link.get("href", "") for link in root.iter("a") if "nofollow" not in link.get("rel", "")]
    hrefs += [link.get("href", "") for link in root.iter("link") if link.get("hreflang")]
    links = [url for href in dict.fromkeys(hrefs) if (url := resolved(href, base))]
    return Page(pages.read_page(root, reply.url), links)


def repeated(documents: Collection[Document]) -> set[str]:
    """Digests of the blocks that are on most pages of one language."""
    by_language: dict[str | None, list[Document]] = defaultdict(list)
    for document in documents:
        by_language[document.language] += [document] if document.blocks else []
    found: set[str] = set()
    for same in by_language.values():
        counts = Counter(text for document in same for text in {block.text for block in document.blocks})
        most = max(_FEWEST_REPEATS, len(same) // 2 + 1)
        found |= {_digest(text) for text, count in counts.items() if text and count >= most}
    return found


def answers_of(
    documents: Mapping[str, Document], repeats: Collection[str], faults: list[str]
) -> dict[str, list[Answer]]:
    """An answer that is on several pages is kept for the first."""
    found: dict[str, list[Answer]] = {}
    known: set[Answer] = set()
    for url, document in documents.items():
        own = replace(document, blocks=[*_without(repeats, document.blocks)])
        answers, unread = split(own, name=_path(url).stem.replace("-", " ") or url, url=url)
        faults += [fault.within(url) for fault in unread]
        found[url] = [answer for answer in answers if replace(answer, url=None, context="") not in known]
        known |= {replace(answer, url=None, context="") for answer in answers}
    return found


def _without(repeats: Collection[str], blocks: list[Block]) -> Iterator[Block]:
    """Take out what repeats and the lists of other articles, but never all that answers a question."""
    starts = [at for at, block in enumerate(blocks) if not (at and block.is_body)]
    for start, end in pairwise([*starts, len(blocks)]):
        heading = Block(Kind.END) if blocks[start].is_body else blocks[start]
        body = [block for block in blocks[start:end] if block.is_body]
        # A title such as "How can we help?" is answered by nothing on its page.
        if not (heading.is_question and heading.depth > 1):
            body = [block for block in body if not _is_only_links(block.text)]
        own = [block for block in body if _digest(block.text) not in repeats]
        if _digest(heading.text) in repeats and not own and (body or heading.is_question):
            yield Block(Kind.END, depth=heading.depth)
        elif heading.is_question and not own and (heading.depth > 1 or end == len(blocks)):
            yield from [heading, *body[:1]]
        else:
            yield from [heading, *own]


def _is_only_links(markdown: str) -> bool:
    return "](" in markdown and not re.search(r"[^\W\d]", _LINK.sub("", markdown))


def _path(url: str) -> PurePosixPath:
    return PurePosixPath(unquote(urlsplit(url).path))


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
