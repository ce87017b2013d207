#!/usr/bin/env bash
# Tells this machine which devices are affectd's. It remembers them across boots and upgrades.
set -euo pipefail
# shellcheck source=systemd/common.sh
source "$(dirname "$0")/common.sh"

attach_cyton() {
    local rule=/etc/udev/rules.d/71-affectd-cyton.rules serial
    [[ -c $1 ]] || fail "There is no port $1. Plug in the dongle and look in /dev/serial/by-id." 2
    property() { udevadm info --query=property --value --property="$1" --name="$2"; }
    serial=$(property ID_SERIAL_SHORT "$1")
    [[ $(property ID_VENDOR_ID "$1") == 0403 && $serial =~ ^[A-Za-z0-9_.:-]+$ ]] ||
        fail "$1 is not an FTDI adapter with a serial number, so it is not the Cyton's dongle." 2
    need_root
    printf '%s, ' 'ACTION!="remove"' 'SUBSYSTEM=="tty"' 'ENV{ID_VENDOR_ID}=="0403"' \
        "ENV{ID_SERIAL_SHORT}==\"$serial\"" >"$rule"
    echo 'SYMLINK+="cyton"' >>"$rule"
    udevadm control --reload
    udevadm trigger --settle --subsystem-match=tty
    echo "The dongle $serial is now /dev/cyton."
}

attach_shimmer() {
    [[ $1 =~ ^([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}$ ]] ||
        fail "$1 is not a Bluetooth address like 00:06:66:12:AB:CD. See: bluetoothctl devices" 2
    need_root
    echo "SHIMMER_ADDRESS=$1" >/etc/affectd/shimmer.env
    if is_booted; then systemctl restart affectd-shimmer; fi
    echo "The Shimmer $1 is now /dev/rfcomm0."
}

case "$#:${1:-}" in
2:cyton) attach_cyton "$2" ;;
2:shimmer) attach_shimmer "$2" ;;
*) fail "Usage: sudo $0 cyton PORT, or sudo $0 shimmer ADDRESS" 2 ;;
esac
