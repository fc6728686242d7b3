#!/bin/sh
# with-wheel.sh VENV COMMAND...
#
# Installs the wheel in dist/ into a new virtual environment outside the checkout, and runs COMMAND
# with that environment active. The environment can also import the packages of VENV.
set -eu

tools=$1
shift
environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT
trap 'exit 130' INT TERM
unset PYTHONPATH

packages_of() { "$1/bin/python3" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }

"$tools/bin/python3" -m venv --without-pip "$environment"
"$tools/bin/pip" --python "$environment/bin/python3" install --quiet --disable-pip-version-check \
  --no-index dist/*.whl
packages_of "$tools" > "$(packages_of "$environment")/tools.pth"

VIRTUAL_ENV=$environment PATH=$environment/bin:$PATH "$@"
