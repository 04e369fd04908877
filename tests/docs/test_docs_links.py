"""The manual's links lead somewhere, and its blocks are all of a kind that is tested."""

import re

import pytest

from ..java.jvm import version
from . import not_run
from .pages import BLOCKS, PAGES, ROOT, read_prose

TESTED_LANGUAGES = {"sh", "python", "expression", "c", "cpp", "cmake", "java", "js"}


def anchors_of(page):
    """As GitHub makes them, but for its numbering of repeats."""
    headings = re.findall(r"^#+ (.+)", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Gives each link within the project, as a path and an anchor."""
    prose = re.sub(r"`[^`\n]*`", "", read_prose(page))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / target).resolve() if target else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path), path


def test_a_link_leads_to_each_page():
    linked = {path for page in PAGES for path, _ in links_of(page) if path != page}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_each_block_is_tested_or_listed():
    others = [block for block in BLOCKS if block.language not in {*TESTED_LANGUAGES, "text"}]
    assert [str(block) for block in others if not_run.is_run(block)] == []


def test_the_list_names_only_blocks_that_exist():
    code = "".join(block.code for block in BLOCKS)
    assert [text for text in not_run.BLOCKS if text not in code] == []


def test_dependencies_have_this_version():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    versions = set(re.findall(r"dev\.lichen\b.*?(\d+\.\d+\.\d+)", text))
    assert versions == {version()}
