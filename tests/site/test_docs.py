import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from django.core.management import BaseCommand, load_command_class
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = sorted(ROOT.glob("*/management/commands/[a-z]*.py"))


def rendered(page):
    return MarkdownIt("commonmark").enable("table").render(page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"<h\d>(.*?)</h\d>", rendered(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


def options_of(command):
    return set(re.findall(r"--[\w-]+", command.create_parser("shopagent", "").format_usage()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    links = map(urlsplit, re.findall(r'(?:href|src)="(.*?)"', rendered(page)))
    relative = [link for link in links if not link.scheme]

    assert [link.geturl() for link in relative if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("module", COMMANDS, ids=lambda module: module.stem)
def test_a_command_is_listed_with_its_options(module):
    table = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `(\w+)[^|]*\|([^|]*)\|", table, re.MULTILINE))
    command = load_command_class(module.parents[2].name, module.stem)
    own_options = options_of(command) - options_of(BaseCommand())

    assert module.stem in listed
    assert set(re.findall(r"--[\w-]+", listed[module.stem])) == own_options
