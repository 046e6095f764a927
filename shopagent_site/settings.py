"""Every variable read here is described in docs/configuration.md."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port
from django.utils.translation import gettext_lazy as _

from shopagent_site import environment as env
from shopagent_site import mail_settings
from shopagent_site.secrets import stored_secret

BASE_DIR = Path(__file__).resolve().parent.parent

env.load()

SHOPAGENT_DEMO = env.is_demo()
DATA_DIR = env.data_folder()
SECRET_KEY = env.secret("SHOPAGENT_SECRET_KEY") or stored_secret(DATA_DIR, "django")
DEBUG = False

# Buyers

SHOPAGENT_BUYER_SECRET = env.secret("SHOPAGENT_BUYER_SECRET") or stored_secret(DATA_DIR, "buyer")
SHOPAGENT_CHAT_RATE = env.rate("SHOPAGENT_CHAT_RATE", "30/min")

# How often a process looks for example messages and replies that staff have edited.
STAFF_EDITS_CHECK_SECONDS = 2.0

# The model

AGENT_BASE_URL, AGENT_MODEL, AGENT_API_KEY = env.model_endpoint()
AGENT_TIMEOUT = env.number("AGENT_TIMEOUT", 30.0, least=0.1, most=600)
AGENT_PARAMETERS = env.model_parameters(AGENT_BASE_URL) if AGENT_MODEL else {}
AGENT_DAILY_TOKENS = env.number("AGENT_DAILY_TOKENS", 20_000_000, least=0, most=10**15)
AGENT_BUYER_PERCENT = env.number("AGENT_BUYER_PERCENT", 2, least=1, most=100)
AGENT_PRICE_INPUT = env.price("AGENT_PRICE_INPUT")
AGENT_PRICE_CACHED = env.price("AGENT_PRICE_CACHED", AGENT_PRICE_INPUT)
AGENT_PRICE_OUTPUT = env.price("AGENT_PRICE_OUTPUT")
AGENT_EMBEDDING_BASE_URL, AGENT_EMBEDDING_MODEL, AGENT_EMBEDDING_API_KEY = env.embeddings_endpoint()

# The success rate that a release needs in its evals before it can be promoted.
SHOPAGENT_PROMOTION_RATE = env.number("SHOPAGENT_PROMOTION_RATE", 0.9, least=0, most=1)

# Payouts

SHOPAGENT_PAYOUT = env.payout_gateway()
SHOPAGENT_PAYOUT_URL = env.text("SHOPAGENT_PAYOUT_URL")
SHOPAGENT_WEBHOOK_SECRET = env.webhook_secret("SHOPAGENT_WEBHOOK_SECRET")
SHOPAGENT_STRIPE_KEY = env.text("SHOPAGENT_STRIPE_KEY")
SHOPAGENT_STRIPE_URL = env.text("SHOPAGENT_STRIPE_URL", "https://api.stripe.com")
SHOPAGENT_STRIPE_WEBHOOK_SECRET = env.text("SHOPAGENT_STRIPE_WEBHOOK_SECRET")

# The shop's own system

SHOPAGENT_EVENTS_URL = env.webhook_url("SHOPAGENT_EVENTS_URL")
SHOPAGENT_TOOLS = env.text("SHOPAGENT_TOOLS").removesuffix(".py")

# Mail. Without a server `EMAIL_HOST` is empty, and nothing is sent.

EMAIL_HOST, EMAIL_PORT, EMAIL_HOST_USER, EMAIL_HOST_PASSWORD, EMAIL_USE_TLS, EMAIL_USE_SSL = (
    mail_settings.smtp_server()
)
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if EMAIL_HOST else 'dummy'}.EmailBackend"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = mail_settings.sender()

# Orders from a platform

SHOPAGENT_SHOPIFY_SECRET = env.text("SHOPAGENT_SHOPIFY_SECRET")
SHOPAGENT_SHOPIFY_BUYER_ID = env.choice("SHOPAGENT_SHOPIFY_BUYER_ID", "email", "customer_id")
SHOPAGENT_WOOCOMMERCE_SECRET = env.text("SHOPAGENT_WOOCOMMERCE_SECRET")

# Alerts

SHOPAGENT_ALERT_EMAILS = mail_settings.recipients("SHOPAGENT_ALERT_EMAILS")
SHOPAGENT_ALERT_URL = env.webhook_url("SHOPAGENT_ALERT_URL")
SHOPAGENT_ALERT_REVIEW_HOURS = env.number("SHOPAGENT_ALERT_REVIEW_HOURS", 24.0, least=0, most=8760)

# The network

SHOPAGENT_PUBLIC_URL = env.text("SHOPAGENT_PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.words("SHOPAGENT_ALLOWED_HOSTS")]
if SHOPAGENT_PUBLIC_URL:
    SHOPAGENT_PUBLIC_URL = env.origin("SHOPAGENT_PUBLIC_URL", SHOPAGENT_PUBLIC_URL)
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(SHOPAGENT_PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [SHOPAGENT_PUBLIC_URL]

# ShopAgent speaks only HTTP, so an https address means that a proxy stands in front.
BEHIND_TLS = SHOPAGENT_PUBLIC_URL.startswith("https:")
SHOPAGENT_PROXIES = env.number("SHOPAGENT_PROXIES", int(BEHIND_TLS), least=0, most=10)
if BEHIND_TLS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Cookies ignore the port: with the usual names, the demo and a real shop would sign each other out.
SESSION_COOKIE_NAME = "shopagent_demo" if SHOPAGENT_DEMO else "shopagent"

# Only what the widget calls. It sends a token and never a cookie, so any origin is safe to allow.
# Staff can narrow that on the widget's page.
CORS_URLS_REGEX = r"^/api/(chat|chat/stream|sessions/.+|photos/.+|policies/search)$"
CORS_ALLOW_ALL_ORIGINS = True
CORS_ALLOW_METHODS = ["GET", "POST"]
CORS_EXPOSE_HEADERS = ["Retry-After", "ShopAgent-Session"]

SHOPAGENT_WEB_PROCESSES = env.number("SHOPAGENT_WEB_PROCESSES", 2, least=1, most=64)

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
    "axes",
    "corsheaders",
    "django_q",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework_api_key",
    "policies",
    "tools",
    "conversations",
    "evals",
]

MIDDLEWARE = [
    "shopagent_site.middleware.health_check",
    "django.middleware.security.SecurityMiddleware",
    "conversations.widget.AllowedSitesMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "shopagent_site.middleware.shop_time_zone",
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

if env.text("DATABASE_URL"):
    DATABASES = {"default": env.postgresql(env.text("DATABASE_URL"))}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
else:
    DATABASES = {
        "default": {
            "ENGINE": "shopagent_site.sqlite",
            "NAME": DATA_DIR / "shopagent.sqlite3",
            "OPTIONS": {"timeout": 20},
        }
    }
pool_size = env.number("SHOPAGENT_DB_POOL", 16, least=1, most=1000)
# The turns that compute at once in a process. Only with PostgreSQL do their queries overlap.
TURN_SLOTS = max(pool_size // 2, 1) if env.text("DATABASE_URL") else 1
# django-q2 forks, and its processes would share a pool's open connections.
if os.environ.get("SHOPAGENT_PROCESS") == "web":
    DATABASES["default"]["OPTIONS"]["pool"] = {
        "min_size": 1,
        "max_size": pool_size,
        "timeout": 5,
        # Its pauses between attempts double, and would outlast an outage by minutes.
        "reconnect_timeout": 3,
    }
else:
    DATABASES["default"]["CONN_MAX_AGE"] = 600

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", _("English")), ("zh-hans", _("Simplified Chinese"))]
LOCALE_PATHS = [BASE_DIR / "shopagent_site" / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

# Staff

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

# By account and address together, so that a stranger cannot lock staff out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "shopagent_site.lockout.client_address"
AXES_LOCKOUT_CALLABLE = "shopagent_site.lockout.locked_out"
AXES_ENABLE_ADMIN = False

ICON = f"{STATIC_URL}shopagent/icon.svg"
UNFOLD = {
    "SITE_TITLE": "ShopAgent",
    "SITE_HEADER": "ShopAgent",
    "SITE_SUBHEADER": _("After-sales desk"),
    "SITE_URL": "/demo/" if SHOPAGENT_DEMO else None,
    "SITE_ICON": ICON,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": ICON}],
    "ENVIRONMENT": [_("Demo"), "info"] if SHOPAGENT_DEMO else None,
    "SHOW_LANGUAGES": True,
    "STYLES": [f"{STATIC_URL}shopagent/frame.css"],
    "DASHBOARD_CALLBACK": "shopagent_site.dashboard.home",
    "SIDEBAR": {"navigation": "shopagent_site.navigation.sidebar"},
    "COLORS": {
        "primary": {
            "50": "oklch(98% .015 185)",
            "100": "oklch(95% .045 185)",
            "200": "oklch(90% .08 185)",
            "300": "oklch(84% .115 185)",
            "400": "oklch(76% .125 185)",
            "500": "oklch(66% .115 185)",
            "600": "oklch(52% .09 185)",
            "700": "oklch(46% .08 185)",
            "800": "oklch(40% .068 185)",
            "900": "oklch(35% .058 185)",
            "950": "oklch(26% .043 185)",
        }
    },
}

# The API, the task queues and the log

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["tools.api.parsers.JSONObjectParser"],
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_SCHEMA_CLASS": "shopagent_site.openapi.schema.OperationSchema",
    "URL_FORMAT_OVERRIDE": None,
    "EXCEPTION_HANDLER": "tools.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "NUM_PROXIES": SHOPAGENT_PROXIES,
}

Q_CLUSTER = {
    "name": "shopagent",
    "orm": "default",
    "broker_class": "shopagent_site.broker.LeasingBroker",
    "workers": env.number("SHOPAGENT_WORKERS", 2, least=1, most=64),
    "timeout": 120,
    "retry": 480,
    "queue_limit": 1,
    "ack_failures": True,
    # Nothing reads a success, and to save one django-q2 loads all those that it keeps.
    "save_limit": -1,
    "catch_up": False,
    "ALT_CLUSTERS": {
        # Evals, imports and embeddings queue here, where they cannot hold up a chat or a payout.
        "slow": {"workers": 1, "timeout": 3600, "retry": 4 * 3600, "poll": 1, "scheduler": False},
        # Events and guests' codes wait on other people's servers, which may hang.
        "outbound": {"workers": 2, "scheduler": False},
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"masked": {"()": "shopagent_site.logs.MaskedJsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Naming a logger drops the handlers that it came with, which would write unmasked text.
    "loggers": {
        **{app: {"level": env.log_level()} for app in ("conversations", "tools", "policies")},
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "django-q": {"level": "WARNING", "propagate": True},
        "_granian": {"level": "ERROR", "propagate": True},
    },
}
