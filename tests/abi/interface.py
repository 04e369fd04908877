"""Describes the public C interface, and compares it with the record in interface.txt.

    build/venv/bin/python tests/abi/interface.py build/test/liblichen.so

adds what is new to the record, and refuses if anything in it has changed.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from pycparser import CParser, c_ast
from pycparser.c_generator import CGenerator

RECORD = Path(__file__).resolve().with_name("interface.txt")
INCLUDE = RECORD.parents[2] / "include"
HEADING = "# The public C interface, on 64-bit systems. Written by interface.py; it only grows.\n"
INCLUDES = "#include <lichen.h>\n#include <lichen_image.h>\n"

# Only the library allocates these, and lends them one at a time, so they may gain fields. So may
# a struct that begins with its own size. Callers depend on the size of any other.
LENT_STRUCTS = {
    "lichen_device_info",
    "lichen_metadata",
    "lichen_operator_use",
    "lichen_setting_info",
    "lichen_signature",
    "lichen_stage_info",
    "lichen_step",
    "lichen_tile",
    "lichen_tiling",
    "lichen_value_info",
    "lichen_view",
}


class NameEraser(c_ast.NodeVisitor):
    def visit_TypeDecl(self, node):
        node.declname = None


class TypeSpeller(CGenerator):
    """Spells a struct or enum by its tag alone, since its members are facts of their own."""

    def visit_Struct(self, node):
        return f"struct {node.name}"

    def visit_Enum(self, node):
        return f"enum {node.name}"


def spell(declaration):
    """A declaration's type, without its own name or those of its parameters."""
    NameEraser().visit(declaration.type)
    return TypeSpeller().visit(c_ast.Typename(None, [], None, declaration.type))


class Questions(c_ast.NodeVisitor):
    """Gathers each fact as the arguments of a printf, so that the compiler gives the numbers."""

    def __init__(self):
        self.lines = []

    def visit_Decl(self, node):
        self.generic_visit(node)
        if node.name is not None:
            kind = "function" if isinstance(node.type, c_ast.FuncDecl) else "variable"
            self.lines.append(f'"{kind} {node.name}: {spell(node)}\\n"')

    def visit_Typedef(self, node):
        self.lines.append(f'"type {node.name}: {spell(node)}\\n"')
        self.generic_visit(node)

    def visit_ParamList(self, node):
        """Parameters are part of their function's type."""

    def visit_Enumerator(self, node):
        self.lines.append(f'"constant {node.name}: %d\\n", {node.name}')

    def visit_Struct(self, node):
        if node.decls is None:
            return
        self.lines.append(f'"struct {node.name}: %zu bytes\\n", sizeof(struct {node.name})')
        for index, field in enumerate(node.decls):
            fact = f"field {node.name}.{field.name}: #{index} at byte %zu, {spell(field)}"
            self.lines.append(f'"{fact}\\n", offsetof(struct {node.name}, {field.name})')


def compile_c(source, include, *options):
    command = ["cc", "-std=c99", "-DLICHEN_STATIC", "-I", include, "-xc", "-", *options]
    return subprocess.check_output(command, input=source, text=True)


def parse_facts(text):
    return dict(line.split(": ", 1) for line in text.splitlines() if not line.startswith("#"))


def describe_headers(include):
    source = compile_c(INCLUDES, include, "-E", "-D__attribute__(x)=", "-D__extension__=")
    questions = Questions()
    for node in CParser().parse(source).ext:
        if Path(node.coord.file).parent == include:
            questions.visit(node)
    body = "".join(f"printf({line});\n" for line in questions.lines)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "answer"
        source = f"{INCLUDES}#include <stdio.h>\nint main(void) {{\n{body}}}\n"
        compile_c(source, include, "-o", program)
        return parse_facts(subprocess.check_output([program], text=True))


def describe_library(library):
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    return {f"symbol {line.split()[-1]}": "exported" for line in listing.splitlines()}


def first_number(pattern, fact):
    return int(re.search(pattern, fact)[1])


def growth_breaks(struct, recorded, current):
    """What is wrong with the size of a recorded struct, or with the fields that it has gained."""
    if struct in LENT_STRUCTS:
        return
    size = recorded[f"struct {struct}"]
    knows_its_size = recorded.get(f"field {struct}.struct_size", "").startswith("#0 ")
    new_fields = [
        name for name in current if name.startswith(f"field {struct}.") and name not in recorded
    ]
    for name in new_fields:
        offset = first_number(r"at byte (\d+)", current[name])
        if not knows_its_size:
            yield f"{name} is new, in a struct that cannot grow"
        elif offset < first_number(r"(\d+) bytes", size):
            yield f"{name} is new, and lies within the {size} that old callers declare"
    if not new_fields and current[f"struct {struct}"] != size:
        yield f"struct {struct} was {size}, and is {current[f'struct {struct}']}"


def find_breaks(recorded, current):
    """A sentence for each change that could break a program written against the record."""
    breaks = []
    for name, fact in recorded.items():
        kind, subject = name.split()
        if name not in current:
            breaks.append(f"{name} is gone")
        elif kind == "struct":
            breaks.extend(growth_breaks(subject, recorded, current))
        elif current[name] != fact:
            breaks.append(f"{name} was `{fact}`, and is `{current[name]}`")
    return breaks


def update(record, current):
    breaks = find_breaks(parse_facts(record.read_text()), current)
    if breaks:
        sys.exit(
            "\n".join(["The record was left as it is, since these are no additions:", *breaks])
        )
    record.write_text(HEADING + "".join(f"{name}: {fact}\n" for name, fact in current.items()))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    update(RECORD, describe_headers(INCLUDE) | describe_library(sys.argv[1]))
