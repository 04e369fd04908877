"""The public interface still has all that is recorded, and the check notices each kind of break."""

import os
import shutil
import subprocess

import pytest

from . import interface
from .interface import INCLUDE, RECORD, describe_headers, describe_library, find_breaks, parse_facts


@pytest.fixture(scope="module")
def declared():
    return describe_headers(INCLUDE)


@pytest.fixture(scope="module")
def exported():
    return describe_library(os.environ["LICHEN_LIBRARY"])


def subjects(facts, kind):
    return {name.split()[1] for name in facts if name.startswith(f"{kind} ")}


def test_abi_keeps_all_that_is_recorded(declared, exported):
    recorded = parse_facts(RECORD.read_text())
    assert {"lichen_model_open", "lichen_chain_run"} <= subjects(recorded, "symbol")
    assert find_breaks(recorded, declared | exported) == []


def test_abi_exports_exactly_what_it_declares(declared, exported):
    assert subjects(exported, "symbol") == subjects(declared, "function")


def describe_edited(folder, old, new):
    edited = shutil.copytree(INCLUDE, folder / "include")
    (header,) = [path for path in edited.glob("*.h") if old in path.read_text()]
    header.write_text(header.read_text().replace(old, new, 1))
    return describe_headers(edited)


BREAKS = {
    "function renamed": ("*lichen_version(", "*lichen_release(", "function lichen_version is gone"),
    "parameter added": ("lichen_version(void)", "lichen_version(int n)", "function lichen_version"),
    "parameter changed": (
        "lichen_filter_stage_info(size_t",
        "lichen_filter_stage_info(int32_t",
        "function lichen_filter_stage_info was",
    ),
    "const dropped": (
        "lichen_value_kind(const ",
        "lichen_value_kind(",
        "function lichen_value_kind was",
    ),
    "result changed": (
        "size_t lichen_type_size",
        "int lichen_type_size",
        "function lichen_type_size",
    ),
    "constant changed": ("LICHEN_F16 = 10", "LICHEN_F16 = 40", "constant LICHEN_F16 was `10`"),
    "constant removed": ("LICHEN_CHAIN_TILE_WIDTH = 2,", "", "constant LICHEN_CHAIN_TILE_WIDTH is"),
    "typedef changed": (
        "int32_t lichen_option;",
        "int64_t lichen_option;",
        "type lichen_option was",
    ),
    "callback changed": ("double fraction)", "float fraction)", "type lichen_progress was"),
    "field removed": ("double flops;", "", "field lichen_step.flops is gone"),
    "field retyped": ("double seconds;", "int64_t seconds;", "field lichen_step.seconds was"),
    "fields swapped": (
        "int64_t x;\n    int64_t y;",
        "int64_t y;\n    int64_t x;",
        "field lichen_region.x was",
    ),
    "field put in padding": (
        "int32_t has_no_data;",
        "int32_t has_no_data; int32_t extra;",
        "field lichen_image.no_data was",
    ),
    "array resized": ("message[1020]", "message[2044]", "field lichen_error.message was"),
    "struct packed": (
        "typedef struct lichen_image {",
        "#pragma pack(4)\ntypedef struct lichen_image {",
        "field lichen_image.width was",
    ),
    "fixed struct grown": (
        "} lichen_dimension;",
        "int64_t extra; } lichen_dimension;",
        "field lichen_dimension.extra is new, in a struct that cannot grow",
    ),
    "growth that struct_size hides": (
        "} lichen_tile_function;",
        "int32_t extra; } lichen_tile_function;",
        "field lichen_tile_function.extra is new, and lies within",
    ),
}

ADDITIONS = {
    "function": ("#define LICHEN_VERSION ", "int lichen_new(void);\n#define LICHEN_VERSION "),
    "constant": ("LICHEN_F16 = 10,", "LICHEN_F16 = 10, LICHEN_F128 = 99,"),
    "struct": ("} lichen_region;", "} lichen_region; struct lichen_new { int a; };"),
    "field of a lent struct": ("} lichen_step;", "int32_t extra; } lichen_step;"),
    "field of a sized struct": ("} lichen_image;", "int64_t extra; } lichen_image;"),
}


@pytest.mark.parametrize(("old", "new", "complaint"), BREAKS.values(), ids=BREAKS)
def test_abi_check_fails_for(declared, tmp_path, old, new, complaint):
    breaks = find_breaks(declared, describe_edited(tmp_path, old, new))
    assert any(line.startswith(complaint) for line in breaks), breaks


@pytest.mark.parametrize(("old", "new"), ADDITIONS.values(), ids=ADDITIONS)
def test_abi_check_passes_for_a_new(declared, tmp_path, old, new):
    edited = describe_edited(tmp_path, old, new)
    assert edited.keys() > declared.keys()
    assert find_breaks(declared, edited) == []


def test_abi_check_ignores_the_names_of_parameters(declared, tmp_path):
    assert describe_edited(tmp_path, "double fraction)", "double done)") == declared


def test_abi_check_fails_for_a_symbol_that_is_not_exported(exported, tmp_path):
    kept = subjects(exported, "symbol") - {"lichen_session_run"}
    source = "".join(f"void {name}(void) {{}}\n" for name in kept)
    source += '__attribute__((visibility("hidden"))) void lichen_session_run(void) {}\n'
    library = tmp_path / "lacking.so"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    assert find_breaks(exported, describe_library(library)) == ["symbol lichen_session_run is gone"]


def test_abi_update_records_additions_and_refuses_breaks(tmp_path):
    record = tmp_path / "interface.txt"
    record.write_text("constant A: 1\n")
    grown = {"constant A": "1", "constant B": "2"}
    interface.update(record, grown)
    with pytest.raises(SystemExit, match="constant B was `2`, and is `3`"):
        interface.update(record, grown | {"constant B": "3"})
    assert parse_facts(record.read_text()) == grown
