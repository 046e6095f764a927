from evals.models.runs import Attempt, Run, RunStatus, TaskVersion, Verdict
from evals.models.sandboxes import Sandbox
from evals.models.spot_checks import Judgement, SpotCheck
from evals.models.suites import Suite, Task

__all__ = [
    "Attempt",
    "Judgement",
    "Run",
    "RunStatus",
    "Sandbox",
    "SpotCheck",
    "Suite",
    "Task",
    "TaskVersion",
    "Verdict",
]
