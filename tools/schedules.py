from django_q.models import Schedule


def ensure_schedule(task: str, *, minutes: int) -> None:
    """Have the workers run a task, named by its dotted path, every so many minutes."""
    Schedule.objects.update_or_create(
        name=task,
        defaults={"func": task, "schedule_type": Schedule.MINUTES, "minutes": minutes},
    )
