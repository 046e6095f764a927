from pathlib import Path

import environ
from django.utils.translation import gettext_lazy as _

from shopagent_site.secrets import stored_secret

BASE_DIR = Path(__file__).resolve().parent.parent

env = environ.Env()
env.read_env(Path.cwd() / ".env")

DATA_DIR = Path(env.str("SHOPAGENT_DATA_DIR", "") or "var").resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = env.str("SHOPAGENT_SECRET_KEY", "") or stored_secret(DATA_DIR, "django")
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]

# Buyers

SHOPAGENT_BUYER_SECRET = env.str("SHOPAGENT_BUYER_SECRET", "") or stored_secret(DATA_DIR, "buyer")
SHOPAGENT_CHAT_RATE = env.str("SHOPAGENT_CHAT_RATE", "") or "30/min"

# The model

AGENT_BASE_URL = env.str("AGENT_BASE_URL", "")
AGENT_MODEL = env.str("AGENT_MODEL", "")
AGENT_API_KEY = env.str("AGENT_API_KEY", "")
AGENT_TIMEOUT = env.float("AGENT_TIMEOUT", 30)

# Django

INSTALLED_APPS = [
    "shopagent_site",
    "unfold",
    "unfold.contrib.filters",
    "unfold.contrib.forms",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "corsheaders",
    "django_q",
    "rest_framework",
    "policies",
    "tools",
    "conversations",
    "evals",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "shopagent_site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {
        "default": {
            "ENGINE": "shopagent_site.sqlite",
            "NAME": DATA_DIR / "shopagent.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL",
            },
        }
    }

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", _("English")), ("zh-hans", _("Simplified Chinese"))]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "uploads"

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "UNAUTHENTICATED_USER": None,
    "NUM_PROXIES": env.int("SHOPAGENT_PROXIES", 0),
}

Q_CLUSTER = {
    "name": "shopagent",
    "orm": "default",
    "workers": 2,
    "timeout": 120,
    "retry": 480,
    "queue_limit": 1,
    "bulk": 1,
    "ack_failures": True,
    "catch_up": False,
}
