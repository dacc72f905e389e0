# shellcheck shell=bash
# What bin/run, bin/test and .ci/run share. Sourced, from the top of the checkout.

fail() {
  echo "$*" >&2
  exit 1
}

have() {
  command -v "$1" >/dev/null 2>&1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_install() {
  as_root apt-get update -qq || true # One dead source must not stop an install from the others.
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2
}

# Makes .venv, and installs a requirements file unless the pins are as they were last time.
install_python_packages() {
  local python stamp=".venv/$1.installed"
  if [ ! -x .venv/bin/pip ]; then
    for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
      [ -n "$python" ] || fail "Flyswat needs Python 3.11 or newer on PATH."
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    if ! "$python" -c 'import ensurepip' 2>/dev/null && have apt-get; then
      echo "Installing Python's venv module with apt." >&2
      apt_install "$python-venv"
    fi
    "$python" -m venv .venv
  fi
  if ! cat requirements.txt "$1" | cmp -s - "$stamp"; then
    echo "Installing $1 into .venv." >&2
    .venv/bin/pip install --quiet --disable-pip-version-check --requirement "$1"
    cat requirements.txt "$1" >"$stamp"
  fi
}

install_redis() {
  if have redis-server || have valkey-server; then
    return
  elif have apt-get; then
    echo "Installing Redis with apt. Its system service stays off: Flyswat runs its own." >&2
    # The package starts a server on port 6379, unless its unit is masked at that moment.
    if [ -d /run/systemd/system ]; then as_root systemctl mask --quiet redis-server; fi
    local status=0
    apt_install redis-server || status=$?
    if [ -d /run/systemd/system ]; then as_root systemctl unmask --quiet redis-server; fi
    [ "$status" = 0 ] || fail "apt could not install redis-server."
    as_root service redis-server stop >/dev/null 2>&1 || true
    as_root update-rc.d redis-server disable >/dev/null 2>&1 || true
    if have systemctl; then as_root systemctl disable --quiet redis-server 2>/dev/null; fi
  elif have brew; then
    echo "Installing Redis with Homebrew." >&2
    brew install redis
  else
    fail "Install Redis or Valkey with your package manager, or set REDIS_URL."
  fi
}

have_browser() {
  have chromium || have chromium-browser || have google-chrome
}

# The headless shell runs the browser tests on half the CPU time of the whole browser. That is worth
# an install, but not a password prompt or a failure.
install_chromium() {
  if have chromium-headless-shell || { have_browser && [ "$(id -u)" != 0 ]; }; then
    return
  elif have apt-get && [ "$(. /etc/os-release && echo "$ID")" = debian ]; then
    echo "Installing Chromium's headless shell with apt, for the browser tests." >&2
    apt_install chromium-headless-shell || have_browser
  elif ! have_browser; then
    .venv/bin/playwright install --with-deps --only-shell chromium
  fi
}
