from contextlib import suppress
from io import BytesIO

import docx
from hypothesis import given
from hypothesis import strategies as st

from policies.errors import PolicyError
from policies.models import Contents
from policies.publishing import revise
from policies.readers import read_policy
from policies.rules import Rules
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


def pdf_file(content, characters):
    """One page that draws `content`, in a font that maps codes to `characters`."""

    def stream(data):
        return b"<< /Length %d >>\nstream\n%s\nendstream" % (len(data), data)

    page = b"/Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F 4 0 R >> >>"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        b"<< /Type /Page %s /Contents 5 0 R >>" % page,
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 6 0 R >>",
        stream(content),
        stream(b"begincmap\n1 beginbfchar\n<52> <%s>\nendbfchar\nendcmap" % characters),
    ]
    data, table = b"%PDF-1.4\n", b"xref\n0 7\n0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    return data + table + b"trailer << /Size 7 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF" % len(data)


PAGE = b"BT /F 20 Tf 50 700 Td (Returns) Tj /F 10 Tf 0 -40 Td (Within 7 days.) Tj ET"
DRAWING = ["BT ", "ET ", "/F 20 Tf ", "/F 0 Tf ", "/F -9 Tf ", "/G 10 Tf ", "0 -40 Td ", "T* "]
DRAWING += ["(Returns) Tj ", "(# 7) ' ", "[(a) -900 (b)] TJ ", "<00> Tj ", "<d800> Tj ", "q ", "Q "]
DRAWING += ["0 1 -1 0 0 0 Tm ", "0 0 0 0 0 0 cm ", "9" * 40 + " 0 0 9 0 0 cm ", "/X Do ", "BI "]
CHARACTERS = st.sampled_from([b"0052", b"0000", b"D800", b"FB01", b"000A", b"2F00", b"", b"5"])
PDFS = damaged(pdf_file(PAGE, b"0052")) | st.builds(
    pdf_file, phrases(DRAWING, most=20).map(lambda text: PAGE + b" " + text.encode()), CHARACTERS
)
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


def test_the_undamaged_pdf_is_read():
    text = read_policy("a.pdf", BytesIO(pdf_file(PAGE, b"0052")))
    assert split(text) == [(["Returns"], "Within 7 days.")]


@fuzz
@given(PDFS)
def test_any_pdf_is_refused_or_gives_passages_that_can_be_stored(data):
    with suppress(PolicyError):
        documents = {"a.pdf": read_policy("a.pdf", BytesIO(data))}
        document = revise(Contents({}, Rules()), documents=documents).documents["a.pdf"]
        assert b"\0" not in document.markdown.encode()
        assert all(0 < len(each.text) <= PASSAGE_LENGTH for each in document.passages)
