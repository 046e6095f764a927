from django.utils.module_loading import import_string
from django_q.models import OrmQ


def run_queued_tasks(times=1):
    """Do what the workers would, here and now. With `times`, each task is delivered again."""
    while queued := OrmQ.objects.order_by("id").first():
        task = queued.task
        function = import_string(task["func"]) if isinstance(task["func"], str) else task["func"]
        queued.delete()
        for _ in range(times):
            function(*task["args"], **task["kwargs"])
