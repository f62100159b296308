# Sourced by the other scripts: makes .venv, and installs into it whenever the pins have changed.
# Usage: environment REQUIREMENTS_FILE

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

environment() {
  local pins=$root/$1 stamp=$venv/installed-$(basename "$1") wanted python
  wanted=$({ echo "$root"; cat "$pins" "$root/pyproject.toml"; } | cksum)
  [[ -x $venv/bin/reidweb && $(cat "$stamp" 2>/dev/null) == "$wanted" ]] && return
  for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
    [[ -z $python ]] && { echo "reidweb needs Python 3.11 or newer." >&2; exit 1; }
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
  done
  echo "Installing Python packages into .venv. This takes a minute or two." >&2
  [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv" >&2
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$pins" --editable "$root" >&2
  echo "$wanted" >"$stamp"
}
