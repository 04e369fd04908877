"""Lists what the Python package and the jars offer, a line for each thing that a program may use.

Run it, after `make test`, to add what is new to the records.
"""

import inspect
import re
import subprocess
from pathlib import Path

import lichen
import lichen.image

FOLDER = Path(__file__).parent
BUILT = FOLDER.parents[1] / "build" / "java"
MODULES = ("core", "spark", "android")
# These are public only for Spark's generated code, or are made only by lichen.
NOT_INTERFACE = re.compile(r"PackedArray|(NodeArg|SignatureRunner|OrtValue)\.__init__")
ORDERED = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def describe_function(name, function):
    """A parameter that is needed says so in the function's own line, which a new one changes."""
    parameters = inspect.signature(function).parameters.values()
    needed = [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]
    yield f"{name}({', '.join(needed)})"
    for place, parameter in enumerate(parameters):
        if parameter.name not in needed and not parameter.name.startswith("_"):
            where = f"at {place}" if parameter.kind in ORDERED else "by name"
            yield f"{name} takes {parameter.name} {where}"


def describe_class(name, kind):
    for base in kind.__mro__[1:]:
        if not base.__module__.startswith("lichen."):
            yield f"{name} is {base.__name__}"
        if base.__module__.startswith("lichen"):
            yield from describe_members(name, base)
    yield from describe_members(name, kind)


def describe_members(name, kind):
    for member in [*vars(kind), *vars(kind).get("__annotations__", ())]:
        value = getattr(kind, member, None)
        is_own = inspect.isfunction(value) and value.__module__.startswith("lichen")
        if is_own and (member == "__init__" or not member.startswith("_")):
            yield from describe_function(f"{name}.{member}", value)
        elif not member.startswith("_"):
            yield f"{name}.{member}"


def describe_python(modules=(lichen, lichen.image)):
    lines = set()
    for module in modules:
        for member in module.__all__:
            name, value = f"{module.__name__}.{member}", getattr(module, member)
            lines.add(name)
            if inspect.isclass(value):
                lines.update(describe_class(name, value))
            elif inspect.isfunction(value):
                lines.update(describe_function(name, value))
    return {line for line in lines if not NOT_INTERFACE.search(line)}


def describe_classes(files):
    lines, owner = set(), None
    for line in subprocess.check_output(["javap", "-protected", *files], text=True).splitlines():
        line = re.sub(r"\bjava\.(lang|util|nio|io)\.|synchronized |;$| \{$", "", line)
        if found := re.search(r"^(public )?.*\b(?:class|interface) (\S+)", line):
            owner = found[2] if found[1] else None
            if owner:
                lines.add(line)
        elif owner and line.startswith("  "):
            lines.add(f"{owner}: {line.strip().removeprefix('public ')}")
    return {line.replace("dev.lichen.", "") for line in lines if not NOT_INTERFACE.search(line)}


def describe_java():
    classes = (BUILT / module / "classes" for module in MODULES)
    return describe_classes([file for folder in classes for file in folder.rglob("*.class")])


DESCRIBERS = {"python": describe_python, "java": describe_java}


def recorded(language):
    return set((FOLDER / f"{language}.txt").read_text().splitlines())


if __name__ == "__main__":
    for language, describe in DESCRIBERS.items():
        lines = sorted(recorded(language) | describe())
        (FOLDER / f"{language}.txt").write_text("".join(f"{line}\n" for line in lines))
