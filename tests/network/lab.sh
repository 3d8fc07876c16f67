#!/bin/sh
# Joins this network namespace to a second, which plays all other machines. Neither has a way to anywhere else.
set -eu
lab=$1
ip link set lo up
if [ "${2:-}" = far ]; then
    ip link add far type veth peer name near netns 1
    ip address add 192.0.2.1/24 dev far
    ip address add 2001:db8::1/64 dev far nodad
    ip link set far up
    # Its other addresses then lie behind a router, and not on the link.
    echo 2 >/proc/sys/net/ipv4/conf/far/arp_ignore
    for host in 10 11 12 13 14 15 16 20 53; do ip address add "198.51.100.$host/32" dev lo; done
    for host in 10 53; do ip address add "2001:db8:1::$host/128" dev lo nodad; done
    echo joined >"$lab/signal"
    if [ -d "$lab/database" ]; then
        unshare --user --map-user=1000 --map-group=1000 \
            pg_ctl start --wait --silent -D "$lab/database" -l "$lab/database.log" -o "-h 198.51.100.10 -k $lab -F"
    fi
    exec python3 "$lab/far_side.py" "$lab"
fi
mkfifo "$lab/signal"
unshare --net sh "$0" "$lab" far &
read -r _ <"$lab/signal"
ip address add 192.0.2.2/24 dev near
ip address add 2001:db8::2/64 dev near nodad
ip link set near up
ip route add default via 192.0.2.1
ip route add default via 2001:db8::1
mount --bind "$lab/resolv.conf" /etc/resolv.conf
mount --bind "$lab/hosts" /etc/hosts
echo ready
exec >&-
# When the test closes this, the process namespace ends, and every server with it.
read -r _
