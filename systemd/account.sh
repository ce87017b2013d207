#!/usr/bin/env bash
# Gives NAME an account on this machine's broker, with the password in /etc/affectd/passwords/NAME.
# That file is made if it is missing.
set -euo pipefail
# shellcheck source=systemd/common.sh
source "$(dirname "$0")/common.sh"

hashes=/etc/mosquitto/affectd.passwd
[[ $# == 1 && $1 != -* ]] || fail "Usage: sudo $0 NAME" 2
check_name "$1"
need_root
[[ -e $hashes ]] || fail "There is no $hashes. Run install.sh first."

password=/etc/affectd/passwords/$1
make_password "$password"
hash_password "$password" "$hashes"
if is_booted; then systemctl try-reload-or-restart mosquitto; fi
echo "The password of $1 is in $password."
