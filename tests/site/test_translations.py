import re

from tests.site import catalogue


def test_every_string_has_a_chinese_translation():
    assert catalogue.untranslated() == set(), "Run `make messages`, then fill in the blanks."


def test_translations_use_only_the_placeholders_that_they_are_given():
    def placeholders(text):
        return set(re.findall(r"%\(\w+\)[sd]|%[sd]|\{\w*\}", str(text)))

    entries = [entry for entry in catalogue.read_catalogue() if entry.id]

    assert [e.id for e in entries if placeholders(e.string) - placeholders(e.id)] == []
