"""Converts a case of the suite for ncnn: `python -m bench.export_ncnn CASE`.

It runs in the environment that scripts/setup-export.sh makes. pnnx reads a trace of the network
itself, which it converts better than it does an ONNX file.
"""

import subprocess
import sys

import pnnx
import torch

from bench import networks, seeding
from bench.drafts import draft_of
from bench.suite import CASES, Case


def export(case: Case) -> None:
    # ncnn lacks the operators that build an attention mask. At batch 1 the mask hides nothing, so
    # the network is traced without it.
    example = seeding.example_inputs(case, seed=0, batch=1)[0]
    shape = str(list(example.shape)).replace(" ", "")
    element_type = "f32" if example.is_floating_point() else "i64"
    path = case.converted(".param")
    with draft_of(path) as draft:
        # With gradients on, attention is traced as a module that pnnx knows, not as a fused call.
        trace = torch.jit.trace(networks.build(case), example, check_trace=False)
        trace.save(str(draft.with_name("net.pt")))
        command = [pnnx.EXEC_PATH, "net.pt", f"inputshape={shape}{element_type}", "fp16=0"]
        subprocess.run(command, cwd=draft.parent, check=True)
        draft.with_name("net.ncnn.bin").replace(path.with_suffix(".bin"))
        draft.with_name("net.ncnn.param").replace(draft)


if __name__ == "__main__":
    export({case.name: case for case in CASES}[sys.argv[1]])
