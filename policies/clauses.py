from typing import Literal

from policies.models import PolicyVersion
from policies.retrieval import Hit, search_version

Topic = Literal["return_window", "quality_window", "excluded_goods"]

QUESTIONS = {
    "return_window": {"zh": "无理由退货期限", "en": "return within days"},
    "quality_window": {"zh": "质量问题退货期限", "en": "faulty defective within days"},
    "excluded_goods": {"zh": "不支持退货的商品", "en": "goods that cannot be returned"},
}


def find_clause(version: PolicyVersion, topic: Topic, language: str) -> Hit | None:
    return next(iter(search_version(version, QUESTIONS[topic][language])), None)
