#!/bin/sh
# Makes the PyTorch environment in which `python -m bench.export` writes the benchmark's models.
# Only the benchmark and the long tests need it.
set -eu

torch_version=2.13.0
torchvision_version=0.28.0
packages="timm==1.0.32 transformers==5.27.1 onnx==1.24.0 onnxscript==0.7.2 numpy==2.4.6 pnnx==20261020"

environment="${LICHEN_CACHE:-$HOME/.cache/lichen}/export-env"
stamp="$environment/lichen-versions.txt"
versions="torch==$torch_version torchvision==$torchvision_version $packages"

if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$versions" ]; then
    exit 0
fi

rm -rf "$environment"
if command -v micromamba >/dev/null; then
    # conda-forge's CPU build is a fraction of the size of PyPI's, which brings CUDA with it.
    micromamba create --yes --quiet --prefix "$environment" --channel conda-forge \
        python=3.11 pip "pytorch-cpu=$torch_version" "torchvision=$torchvision_version=cpu*"
else
    python3 -m venv "$environment"
fi
# shellcheck disable=SC2086 # one word per package
PIP_ROOT_USER_ACTION=ignore "$environment/bin/python" -m pip install --quiet $versions
echo "$versions" >"$stamp"
