from contextlib import suppress
from io import BytesIO

import docx
from hypothesis import given
from hypothesis import strategies as st

from policies.errors import PolicyError
from policies.readers import read_policy
from policies.splitting import PASSAGE_LENGTH, split
from tests.fuzz.inputs import damaged, fuzz, phrases

MARKDOWN = ["\n", "\n\n", "# ", "##", "＃", "**", "- ", "1. ", "> ", "|", "|---|", "```", "---"]
MARKDOWN += ["===", "    ", "[a](b)", "<b>", "一、", "第三条", "：", "。", "Returns", "七天内可退"]
HTML = ["<h2>", "</h2>", "<p>", "<ul>", "<ol start='²'>", "<li>", "<table>", "<tr>", "<td>", "<dt>"]
HTML += ["<td colspan='0'>", "<main>", "<nav>", "<pre>", "<!--", "&#0;", "&#xd800;", "Returns"]


def word_file():
    document, data = docx.Document(), BytesIO()
    document.add_heading("Returns")
    document.add_paragraph("Within 7 days.")
    document.save(data)
    return data.getvalue()


FILES = st.one_of(
    st.tuples(st.just("a.html"), phrases(HTML, most=30).map(str.encode)),
    st.tuples(st.just("a.txt"), damaged("退货\n\n七天内可退，运费由买家承担。".encode("gb18030"))),
    st.tuples(st.just("a.md"), damaged("# Returns\n\nWithin 7 days.".encode("utf-16"))),
    st.tuples(st.just("a.docx"), damaged(word_file())),
)


@fuzz
@given(phrases(MARKDOWN, most=40))
def test_any_markup_gives_passages_of_a_usable_length(text):
    assert all(0 < len(body) <= PASSAGE_LENGTH for _headings, body in split(text))


@fuzz
@given(FILES)
def test_any_file_is_refused_or_gives_text_that_can_be_stored(file):
    name, data = file

    with suppress(PolicyError):
        text = read_policy(name, BytesIO(data))
        assert b"\0" not in text.encode()
        assert all(body for _headings, body in split(text))
