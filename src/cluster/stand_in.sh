#!/bin/sh
# Stands in for the program that it is named after: kubesquall says through a pipe what to print and how to exit.
home=${0%/*}/..
reply=$home/reply.$$
PATH=$PATH:/usr/bin:/bin mkfifo -m 600 "$reply" || exit 1
exec 3<>"$reply"
echo "$$ ${0##*/} $*" >"$home/calls"
while IFS= read -r line <&3; do
    case $line in
    1*) printf '%s\n' "${line#?}" ;;
    2*) printf '%s\n' "${line#?}" >&2 ;;
    *) exit "${line#?}" ;;
    esac
done
