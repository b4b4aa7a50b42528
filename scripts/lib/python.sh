# shellcheck shell=bash
# Installs the Python MCP SDK, the only official one that has had a WebSocket server.

has_python() { python3 -c 'import ensurepip, venv' 2>/dev/null; }

# Kept among the tests' other packages. The copy of the requirements marks a finished install.
install_python_packages() {
  local requirements=tests/support/transports-python/requirements.txt
  local folder=$PWD/tests/node_modules/.cache/python
  export VENIA_TEST_PYTHON=$folder/bin/python
  cmp --silent "$requirements" "$folder/requirements.txt" && return

  python3 -m venv --clear "$folder"
  "$VENIA_TEST_PYTHON" -m pip install --quiet --disable-pip-version-check --requirement "$requirements"
  cp "$requirements" "$folder"
}
