"""Loading the module in which a shop keeps tools of its own."""

import inspect
import re
import sys
import traceback
from importlib import import_module
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from tools.registry import TOOLS, Tool, ToolArgs

# What the models' APIs accept.
TOOL_NAME = re.compile(r"[A-Za-z0-9_]{1,64}")


def load_own_tools(module: str) -> None:
    """Register the module's tools, or say in one line what is wrong with it."""
    # Last, so that no file in the working folder can stand in for a library.
    sys.path.append(str(Path.cwd()))
    before = set(TOOLS)
    try:
        import_module(module)
        added = [tool for name, tool in TOOLS.items() if name not in before]
        if not added:
            raise ValueError("It has no function with @tool, or an installed package has its name.")
        for tool in added:
            _check(tool)
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise ImproperlyConfigured(
            f"SHOPAGENT_TOOLS: cannot load {module}{_place(error, module)}. {cause}"
        ) from None


def _check(tool: Tool) -> None:
    if not TOOL_NAME.fullmatch(tool.name):
        raise ValueError(f"{tool.name} must be named with up to 64 of A-Z, a-z, 0-9 and _.")
    if not tool.description:
        raise ValueError(f"{tool.name} needs a docstring, which tells the model when to use it.")
    if not (inspect.isclass(tool.args) and issubclass(tool.args, ToolArgs)):
        raise TypeError(f"The args of {tool.name} must be a subclass of ToolArgs.")
    if inspect.iscoroutinefunction(tool.handler):
        raise TypeError(f"{tool.name} must not be async.")
    inspect.signature(tool.handler).bind("ctx", "args")
    tool.schema  # noqa: B018


def _place(error: Exception, module: str) -> str:
    lines = [
        line
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module
    ]
    return f", line {lines[-1]}" if lines else ""
