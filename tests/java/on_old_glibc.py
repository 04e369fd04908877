"""Run by `scripts/test-platform.sh java-glibc-2.12`, whose LICHEN_JAVA is the old loader's."""

import re
from functools import partial
from pathlib import Path

from .formats import check_formats, values_of


def test_java_8_on_glibc_2_12_without_opencl_runs_each_format(client, tmp_path):
    report = check_formats(partial(client, "-Dinspect=true", "Run"), tmp_path)
    assert values_of("java", report) == ["1.8"]
    assert values_of("device", report) == ["cpu"]

    code = {Path(path) for path in re.findall(r"^mapping: \S+ r-xp [^/\n]*(/.+)$", report, re.M)}
    (library,) = map(Path, values_of("library", report))
    (loader,) = (path for path in code if path.name == "ld-2.12.so")
    assert library in code
    assert library.is_relative_to(tmp_path)
    # The loader lies beside the java command.
    system = {path.name for path in code - {library} if not path.is_relative_to(loader.parents[1])}
    assert "libc-2.12.so" in system
    assert [name for name in system if not name.endswith("-2.12.so")] == []
