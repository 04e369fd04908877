#!/bin/sh
# Makes the TensorFlow environment in which the long tests convert their TensorFlow Lite models.
set -eu

versions="tensorflow-cpu==2.22.0 keras==3.16.0 numpy==2.4.6"
keras_2="tf-keras==2.22.0"

environment="${LICHEN_CACHE:-$HOME/.cache/lichen}/tensorflow-env"
stamp="$environment/lichen-versions.txt"

if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$versions $keras_2" ]; then
    exit 0
fi

python3 -m venv --clear "$environment"
# shellcheck disable=SC2086 # one word per package
"$environment/bin/python" -m pip install --quiet $versions
# It would otherwise bring a second TensorFlow, the one for GPUs.
"$environment/bin/python" -m pip install --quiet --no-deps "$keras_2"
echo "$versions $keras_2" >"$stamp"
