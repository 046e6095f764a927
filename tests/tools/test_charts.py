from django.template import Context, Template

from tools.charts import Chart, Series


def test_bars_are_stacked_under_a_round_top():
    chart = Chart("bar", "Turns", ["Mon"], [Series("a", [10]), Series("b", [5])])

    assert [text for _y, text in chart.grid()] == ["0", "5", "10", "15", "20"]
    assert [(marks[0].y, marks[0].height) for _, marks, _ in chart.layers()] == [(50, 50), (25, 25)]


def test_a_missing_value_breaks_the_line():
    [(_, marks, joined)] = Chart("line", "", list("abcd"), [Series("", [0, 0, None, 0])]).layers()

    assert (len(marks), len(joined)) == (3, 1)


def test_labels_stay_text():
    chart = Chart("line", "Rate", ["<b>"], [Series("a", [0.5])])

    drawn = Template("{% load desk %}{% chart chart %}").render(Context({"chart": chart}))

    assert "&lt;b&gt; · a: 0.5" in drawn
