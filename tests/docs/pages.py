"""The manual's pages, and the fenced blocks in them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^( *)```(?P<language>\S*)\n(?P<code>.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def read_blocks(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCED.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        code = textwrap.dedent(found["code"])
        yield Block(page.relative_to(ROOT).as_posix(), line, found["language"], code)


def read_prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


BLOCKS = [block for page in PAGES for block in read_blocks(page)]


def blocks_in(*languages):
    return [block for block in BLOCKS if block.language in languages]
