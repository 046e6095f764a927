import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from conversations.intents import learner

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shopagent_site.settings")
os.environ["SHOPAGENT_PROCESS"] = "web"
application = get_wsgi_application()

# Import the views and train the classifier now, so that the first buyer does not wait for it.
get_resolver().url_patterns  # noqa: B018
learner.prepare()
