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

# That of the device's serial port, as the device itself gives it; nothing if it does not answer.
serial_channel() {
    sdptool search --bdaddr "$1" SP | awk '$1 == "Channel:" && !n++ { print $2 }' || true
}

attach_shimmer() {
    [[ $1 =~ ^([0-9A-Fa-f]{2}:){5}[0-9A-Fa-f]{2}$ ]] ||
        fail "$1 is not a Bluetooth address like 00:06:66:12:AB:CD. See: bluetoothctl devices" 2
    local channel=${2:-$(serial_channel "$1")}
    [[ $channel ]] || fail "$1 does not say which channel it listens on. Switch it on and pair it, \
or add the channel: usually 1 for a Shimmer3, and 2 for a Shimmer3R."
    [[ $channel =~ ^([1-9]|[12][0-9]|30)$ ]] || fail "$channel is not a channel from 1 to 30." 2
    need_root
    printf 'SHIMMER_ADDRESS=%s\nSHIMMER_CHANNEL=%s\n' "$1" "$channel" >/etc/affectd/shimmer.env
    if is_booted; then systemctl restart affectd-shimmer; fi
    echo "The Shimmer $1, channel $channel, is now /dev/rfcomm0."
}

case "$#:${1:-}" in
2:cyton) attach_cyton "$2" ;;
[23]:shimmer) attach_shimmer "${@:2}" ;;
*) fail "Usage: sudo $0 cyton PORT, or sudo $0 shimmer ADDRESS [CHANNEL]" 2 ;;
esac
