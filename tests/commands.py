from io import StringIO

from django.core.management import call_command


def output_of(command, *arguments, **options):
    call_command(command, *arguments, stdout=(output := StringIO()), **options)
    return output.getvalue()
