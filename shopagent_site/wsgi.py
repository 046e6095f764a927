import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shopagent_site.settings")
os.environ["SHOPAGENT_PROCESS"] = "web"
application = get_wsgi_application()
