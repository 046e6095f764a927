import json
from io import BytesIO
from urllib.request import urlopen

import docx
import pytest
from django.core.management import CommandError
from django.utils import timezone

from policies.errors import PolicyError
from policies.readers import read_policy
from policies.splitting import split
from policies.versions import current_version
from tests.commands import output_of

HTML = """<meta charset="utf-8"><title>Shop</title><nav>Home</nav><script>track()</script>
<h2>退货</h2><p>七天内可退。</p><h2>Postage</h2><p>You <b>pay</b> it.</p>"""
PASSAGES = [(["退货"], "七天内可退。"), (["Postage"], "You pay it.")]


def read(name, data):
    return split(read_policy(name, BytesIO(data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(version, texts, tmp_path, encoding, line_end):
    file = tmp_path / "退货.md"
    file.write_text(texts["退货.md"], encoding=encoding, newline=line_end)
    assert "Nothing has changed" in output_of("import_policies", file)


def test_html_is_read_without_its_furniture():
    assert read("a.html", HTML.encode()) == PASSAGES


def test_docx_is_read_with_its_tables():
    document = docx.Document()
    document.add_heading("退货", 1)
    document.add_paragraph("七天内可退。")
    document.add_heading("Postage", 1)
    table = document.add_table(2, 2)
    for position, text in enumerate(["Area", "Fee", "North", "5"]):
        table.cell(*divmod(position, 2)).text = text
    document.save(saved := BytesIO())
    assert read("a.docx", saved.getvalue()) == [PASSAGES[0], (["Postage"], "Area: North | Fee: 5")]


@pytest.mark.browser
def test_pdf_headings_are_told_by_their_size(page):
    page.set_content("<h2>Returns</h2><p>Fine for fifteen days.</p><h2>Postage</h2>You pay it.")
    assert read("a.pdf", page.pdf()) == [(["Returns"], "Fine for fifteen days."), PASSAGES[1]]


@pytest.mark.browser
def test_a_scan_is_refused_as_one(page):
    page.set_content("<canvas></canvas>")
    page.evaluate("document.querySelector('canvas').getContext('2d').fillText('Returns', 9, 9)")
    page.set_content(f"<img src={page.evaluate('document.body.firstChild.toDataURL()')}>")
    with pytest.raises(PolicyError, match="page 1 is a scan"):
        read("a.pdf", page.pdf())


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.md", b"", "is empty"),
        ("a.md", b" \n# Title\n", "only headings"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\xff", "not plain text"),
        ("a.docx", b"not a zip", "damaged"),
        ("a.pdf", b"%PDF-1.4 cut short", "damaged"),
        ("a.doc", b"old Word", "save it as"),
        pytest.param("a.txt", b"x" * 11_000_000, "larger than 10 MB", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(version, tmp_path, name, data, cause):
    (tmp_path / "good.md").write_text("Fine.")
    (tmp_path / name).write_bytes(data)
    with pytest.raises(CommandError, match=f"{name}: .*{cause}"):
        output_of("import_policies", tmp_path / "good.md", tmp_path / name)
    assert current_version(timezone.now()) == version


def test_a_missing_file_is_named(db, tmp_path):
    with pytest.raises(CommandError, match=r"gone\.md: No such file"):
        output_of("import_policies", tmp_path / "gone.md")


def test_files_in_a_folder_keep_apart_by_their_subfolder(ask, tmp_path):
    for folder, text in [("en", "Postage is free."), ("zh", "运费全免。"), (".git", "Postage.")]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "fees.md").write_text(text)
    output_of("import_policies", tmp_path)
    assert (ask("postage"), ask("运费")) == (["en/fees.md#1"], ["zh/fees.md#1"])


def test_a_text_that_disagrees_with_the_rules_is_pointed_out(db, tmp_path):
    (tmp_path / "a.md").write_text("## 退货\n\n签收后三十天内可以退货。退款 7 天到账。")
    assert "a.md#1 says 30 days, but refunds follow the rule of 7" in output_of(
        "import_policies", tmp_path
    )


def test_so_is_one_that_has_the_other_side_pay_the_postage(db, tmp_path):
    (tmp_path / "a.md").write_text("## Returns\n\nWe offer free returns within 7 days.")
    assert "the buyer pays it, but a.md#1 says otherwise" in output_of("import_policies", tmp_path)


def test_a_running_server_cites_a_replaced_document_at_once(shopagent, tmp_path):
    file = tmp_path / "fees.md"
    url = f"{shopagent.start('serve').url}/api/policies/search?q=postage"
    for text in ["Postage is 5.", "Postage is free."]:
        file.write_text(text)
        shopagent.run("import_policies", str(file))
        with urlopen(url) as response:
            assert json.load(response)["results"][0]["text"] == text
