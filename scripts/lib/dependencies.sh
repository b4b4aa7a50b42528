# shellcheck shell=bash
# Installs what the tests need beyond cargo, node and npm.

have() { command -v "$1" >/dev/null; }

install_system_packages() {
  local missing=()
  [[ -n ${VENIA_TEST_CHROMIUM:-} ]] || have chromium || have chromium-browser || missing+=(chromium)
  postgres_programs >/dev/null || missing+=(postgresql)
  have psql || missing+=(postgresql-client)
  has_python || missing+=(python3-venv)
  have script || missing+=(bsdutils)
  PATH=$PATH:/usr/sbin:/sbin have ip || missing+=(iproute2)
  ((${#missing[@]} > 0)) || return 0

  apt_install "${missing[@]}" || fail "install these packages, then run this again: ${missing[*]}"
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
  have apt-get || return 1
  if ((EUID != 0)); then
    have sudo || return 1
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update && "${apt[@]}" install --no-install-recommends "$@"
}

# npm writes node_modules/.package-lock.json as the last step of an install.
install_node_packages() {
  [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] || npm --prefix "$1" ci
}
