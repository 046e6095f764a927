"""Finds the strings that need a translation. `make messages` runs it to update the catalogue."""

import gettext
import io
from pathlib import Path

import django
import unfold
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po, write_po
from django.utils.translation import templatize

ROOT = Path(__file__).parents[2]
CATALOGUE = ROOT / "shopagent_site/locale/zh_Hans/LC_MESSAGES/django.po"
OURS = ["shopagent_site", "evals", "conversations", "tools", "policies", "templates"]
# Unfold ships no translations, so the parts of it that we use are ours to translate.
UNFOLDS = ["*.py", "mixins/*", "templatetags/*", "templates/**/*", "contrib/filters/**/*"]
# So are the gaps in Django's own Chinese, where staff can meet them.
DJANGOS = ["contrib/admin/*.py", "contrib/auth/forms.py", "contrib/auth/password_validation.py"]
KEYWORDS = (
    DEFAULT_KEYWORDS
    | {
        f"{name}_lazy": DEFAULT_KEYWORDS[name]
        for name in ("gettext", "ngettext", "pgettext", "npgettext")
    }
    | {"gettext_noop": None}
)


def strings_in_use():
    """Each is `(id, context)`, where the id of a plural is a pair."""
    paths = [path for folder in OURS for path in (ROOT / folder).rglob("*")]
    for package, patterns in [(unfold, UNFOLDS), (django, DJANGOS)]:
        paths += [path for each in patterns for path in Path(package.__file__).parent.glob(each)]
    found = set()
    for path in paths:
        if path.suffix in (".py", ".html"):
            source = path.read_text(encoding="utf-8")
            if path.suffix == ".html":
                source = "\n".join(line.strip() for line in templatize(source).splitlines())
            for _, message, _, context in extract("python", io.BytesIO(source.encode()), KEYWORDS):
                found.add((message, context))
    return found


def untranslated():
    ours = read_catalogue()
    djangos = [
        gettext.translation("django", Path(django.__file__).parent / app / "locale", ["zh_Hans"])
        for app in ("conf", "contrib/admin", "contrib/auth")
    ]

    def is_translated(message, context):
        if entry := ours.get(message, context):
            return bool("".join(entry.string)) and not entry.fuzzy
        forms = (message, message) if isinstance(message, str) else message
        return context is None and any(
            {each.gettext(forms[0]), each.ngettext(*forms, 1)} != {forms[0]} for each in djangos
        )

    return {string for string in strings_in_use() if not is_translated(*string)}


def read_catalogue():
    with CATALOGUE.open("rb") as file:
        return read_po(file, abort_invalid=True)


def update():
    catalogue, in_use, missing = read_catalogue(), strings_in_use(), untranslated()
    for entry in list(catalogue):
        if entry.id and (entry.id, entry.context) not in in_use:
            catalogue.delete(entry.id, entry.context)
    for message, context in missing:
        catalogue.add(message, ("",) if isinstance(message, tuple) else "", context=context)
    # Babel's own header holds the time of writing, which would make every update a change.
    header = CATALOGUE.read_bytes().partition(b"\n\n")[0].rstrip()
    body = io.BytesIO()
    write_po(body, catalogue, width=0, no_location=True, omit_header=True, sort_output=True)
    CATALOGUE.write_bytes(header + b"\n\n" + body.getvalue().rstrip() + b"\n")
    print(f"{len(missing)} to translate in {CATALOGUE.relative_to(ROOT)}")


if __name__ == "__main__":
    update()
