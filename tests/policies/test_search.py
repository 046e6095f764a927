import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.clauses import find_clause
from policies.publishing import publish
from policies.ranking.ranker import Ranker
from policies.retrieval import search
from policies.rules import Rules

pytestmark = pytest.mark.usefixtures("version")


@pytest.mark.parametrize(
    ("question", "passage"),
    [
        ("运费", "退货.md#3"),
        ("亲，請問郵費誰出呀", "退货.md#3"),
        ("东西坏了怎么办", "退货.md#2"),
        ("ＰＯＳＴＡＧＥ", "returns.md#3"),
        ("who covers the shipping costs", "returns.md#3"),
        ("my kettle is defective", "returns.md#2"),
        ("my kettle is fualty", "returns.md#2"),
        ("I changed my mind", "returns.md#1"),
    ],
)
def test_a_question_finds_its_passage_first(ask, question, passage):
    assert ask(question)[0] == passage


@pytest.mark.parametrize(
    "question", ["Do you price match?", "可以分期吗", "What is the weather like?", "你好", "?!", ""]
)
def test_a_question_that_the_text_does_not_answer_finds_nothing(ask, question):
    assert ask(question) == []


def test_the_buyers_language_is_preferred_but_not_required(ask):
    assert ask("postage", language="zh") == ["退货.md#3"]
    publish(documents={"退货.md": None})
    assert ask("运费谁出", language="zh") == ["returns.md#3"]


def test_a_passage_that_fits_is_given_in_the_buyers_language_if_it_has_a_translation(ask):
    english = "## Paperwork\n\nAn electronic invoice is sent once the order is delivered."
    chinese = "## 发票\n\n订单签收后开具电子发票，发票可以补开。"
    publish(documents={"invoices.md": english, "发票.md": chinese})
    question = "Could you reissue an invoice for my accountant?"

    assert ask(question)[0] == "invoices.md#1"
    publish(documents={"invoices.md": None})
    assert ask(question)[0] == "发票.md#1"


def test_a_passage_with_no_translation_is_not_swapped_for_a_neighbour(ask):
    publish(documents={"发票.md": "## 发票\n\n退货后发票作废，发票可以补开。"})

    assert ask("Could you reissue an invoice after a return?")[0] == "发票.md#1"


@pytest.mark.parametrize("others", [0, 10, 3000])
def test_one_threshold_serves_any_number_of_texts(others):
    filler = [f"Item {number} of your order comes in oak." for number in range(others)]
    ranker = Ranker(["Invoices are sent by e-mail.", *filler])
    assert ranker.top("Can I get an invoice for my order?")[0][0] == 0
    assert ranker.top("Can I pay for my order in instalments?") == []


def test_any_text_can_be_indexed_and_asked():
    @settings(max_examples=60, derandomize=True, deadline=None)
    @given(st.lists(st.text(), max_size=4), st.text(st.characters(codec=None)))
    def check(texts, question):
        assert all(0 < score <= 1 for _, score in Ranker(texts).top(f"退{question}"))

    check()


def test_a_search_costs_one_query(ask, django_assert_num_queries):
    ask("postage")
    with django_assert_num_queries(1):
        ask("faulty goods")


def test_the_api_gives_hits_to_anyone(client):
    body = client.get("/api/policies/search", {"q": "运费"}).json()
    (hit,) = search("运费", now=timezone.now())
    assert body == {"results": [hit.facts()], "next": None}
    assert (hit.document, hit.heading) == ("退货.md", "运费")


@pytest.mark.parametrize("query", [{}, {"q": " "}, {"q": "x" * 2001}, {"q": "a\0"}])
def test_the_api_refuses_a_bad_question(client, query):
    assert client.get("/api/policies/search", query).status_code == 400


@pytest.mark.parametrize(("language", "name"), [("en", "returns.md"), ("zh", "退货.md")])
@pytest.mark.parametrize(
    ("topic", "number"), [("return_window", 1), ("quality_window", 2), ("excluded_goods", 4)]
)
def test_each_rule_has_its_clause(version, topic, number, language, name):
    assert find_clause(version, topic, language).id == f"{name}#{number}"


def test_no_clause_is_cited_unless_it_states_the_rule():
    text = "## Returns\n\nWe answer a return request within 3 business days."
    version = publish(documents={"returns.md": text, "退货.md": None})
    assert find_clause(version, "return_window", "en") is None


@pytest.mark.parametrize(
    "excluded",
    [
        "## Goods that cannot be returned\n\nFood, though the 15 days for faulty items apply.",
        "## Food\n\nFood cannot be returned. Return a faulty or damaged item within 15 days.",
    ],
)
def test_a_passing_mention_is_not_the_clause(excluded):
    text = f"{excluded}\n\n## Broken goods\n\nTell us within 15 days."
    version = publish(documents={"returns.md": text})
    assert find_clause(version, "quality_window", "en").heading == "Broken goods"


def test_the_clause_with_the_rules_own_figure_is_cited():
    text = "## Returns of kits\n\nWithin 14 days.\n\n## Returns of lamps\n\nWithin 30 days."
    version = publish(documents={"returns.md": text}, rules=Rules(return_days=30))
    assert find_clause(version, "return_window", "en").heading == "Returns of lamps"
