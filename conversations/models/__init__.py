from conversations.models.buyers import Buyer
from conversations.models.daily_figures import DailyFigures
from conversations.models.guests import GuestCode
from conversations.models.intent_examples import IntentExample
from conversations.models.releases import Release, Rollout, RolloutKind
from conversations.models.replies import ReplyWording
from conversations.models.sessions import Session
from conversations.models.turns import (
    Action,
    Awaiting,
    Message,
    Notice,
    Rating,
    Role,
    StopReason,
    Trace,
    Turn,
    TurnStatus,
)
from conversations.models.unanswered import UnansweredQuestion
from conversations.models.usage import TokenCount
from conversations.models.widget import WidgetSettings

__all__ = [
    "Action",
    "Awaiting",
    "Buyer",
    "DailyFigures",
    "GuestCode",
    "IntentExample",
    "Message",
    "Notice",
    "Rating",
    "Release",
    "ReplyWording",
    "Role",
    "Rollout",
    "RolloutKind",
    "Session",
    "StopReason",
    "TokenCount",
    "Trace",
    "Turn",
    "TurnStatus",
    "UnansweredQuestion",
    "WidgetSettings",
]
