"""A project outside the tree links the installed Windows build, and runs on OpenCL under wine.

`scripts/test-platform.sh windows-tflite` runs this.
"""

import os
import shutil
import subprocess
from pathlib import Path

from .tflite_models import CLIENTS, assert_scores_are_literts, save_convolution

BUILD = Path(__file__).parents[2] / "build" / "windows"


def test_the_gpu_delegate_under_wine(tmp_path):
    release, source, folder = (tmp_path / name for name in ("release", "source", "build"))
    subprocess.run(["cmake", "--install", BUILD, "--prefix", release], check=True)
    shutil.copytree(CLIENTS / "app", source)
    settings = [
        "-DCMAKE_SYSTEM_NAME=Windows",
        "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-win32",
        "-DCMAKE_EXE_LINKER_FLAGS=-static",
        f"-DCMAKE_PREFIX_PATH={release}",
    ]
    subprocess.run(["cmake", "-S", source, "-B", folder, "-G", "Ninja", *settings], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    shutil.copy(release / "bin" / "tensorflowlite_c.dll", folder)

    paths = save_convolution(folder)
    log = tmp_path / "log.txt"
    variables = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", "POCL_DEBUG": "events"}
    # wine's server would keep a pipe open.
    with log.open("w") as output:
        command = ["wine", "app.exe", *(path.name for path in paths), "gpu"]
        subprocess.run(
            command,
            cwd=folder,
            env=os.environ | variables,
            stdout=output,
            stderr=output,
            check=True,
        )
    assert "Device: opencl:" in log.read_text()
    assert "ndrange_kernel" in log.read_text(), "the driver launched no kernel"
    assert_scores_are_literts(paths[2])
