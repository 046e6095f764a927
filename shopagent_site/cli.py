import os

from django.core.management import execute_from_command_line

from shopagent_site.translations import compile_catalogues


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shopagent_site.settings")
    compile_catalogues()
    execute_from_command_line()
