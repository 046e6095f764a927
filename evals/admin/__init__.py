from evals.admin import releases, runs, sessions, spot_checks, suites, tasks

__all__ = ["releases", "runs", "sessions", "spot_checks", "suites", "tasks"]
