from evals.admin import releases, runs, session_card, spot_checks, suites, tasks

__all__ = ["releases", "runs", "session_card", "spot_checks", "suites", "tasks"]
