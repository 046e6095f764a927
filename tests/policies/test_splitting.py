import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policies.splitting import PASSAGE_LENGTH, split


@pytest.mark.parametrize(
    "style",
    [
        "## {}\n\n",
        "##{}\n",
        "＃＃ {}\n",
        "## {} ##\n",
        "{}\n-------\n",
        "**{}**\n",
        "{}\n\n",
        "{}:\n",
        "{}\n",
    ],
)
@pytest.mark.parametrize(
    "sections",
    [
        [("Returns", "Within 7 days."), ("Postage", "You pay it.")],
        [("一、退货", "七天内可退。"), ("二、运费", "买家承担。")],
    ],
)
def test_every_style_of_heading_gives_the_same_passages(style, sections):
    text = "\n\n".join(style.format(heading) + body for heading, body in sections)
    assert split(text) == [([heading], body) for heading, body in sections]


def test_a_title_is_context_and_not_a_passage():
    assert split("# Help\n\n## Empty\n\n## Returns\n\nYes.") == [(["Help", "Returns"], "Yes.")]


def test_articles_of_a_regulation_are_headings():
    assert split("第一章 总则\n第一条 七日内可退。\n第二条 运费自理。") == [
        (["第一章 总则", "第一条"], "七日内可退。"),
        (["第一章 总则", "第二条"], "运费自理。"),
    ]


def test_short_lines_in_a_row_stay_text():
    (passage,) = split("We cannot take these goods back.\nFood\nGift cards\nAsk us if unsure.")
    assert "Food\nGift cards" in passage[1]


def test_a_long_section_is_cut_between_sentences():
    passages = [text for _, text in split("## 退货\n\n" + "退回的商品应当保持完好无损。" * 50)]
    assert len(passages) == 3
    assert all(text.startswith("退回") and text.endswith("。") for text in passages)


def test_a_long_list_repeats_its_lead_in():
    items = "".join(f"- Goods of the kind numbered {number}\n" for number in range(20))
    passages = split(f"## Exceptions\n\nThese cannot be returned:\n\n{items}")
    assert len(passages) > 1
    assert all(text.startswith("These cannot be returned:\n- Goods") for _, text in passages)


def test_a_table_row_names_its_columns():
    table = "| Area | Fee |\n|---|---|\n| North | 5 |\n| South | 8 |"
    assert split(table) == [([], "Area: North | Fee: 5\nArea: South | Fee: 8")]


def test_markup_and_hidden_notes_do_not_reach_buyers():
    text = "---\ntitle: x\n---\n<!-- ask legal -->Use **this** [form](https://example.com/f)."
    assert split(text) == [([], "Use this form (https://example.com/f).")]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["字", "字" * 90, "word " * 30, "。", "：", "\n", "\n\n", "\n- "])))
def test_no_text_is_lost_and_no_passage_is_too_long(parts):
    text = "".join(parts) + "完。"
    passages = split(text)
    kept = "".join("".join(headings) + body for headings, body in passages)
    assert kept.count("字") >= text.count("字")
    assert all(0 < len(body) <= PASSAGE_LENGTH for _, body in passages)
