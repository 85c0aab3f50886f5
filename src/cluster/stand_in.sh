#!/bin/sh
# Stands in for the program that it is named after: kubesquall says through a pipe what to print and how to exit,
# or to pass the call on to the next program of that name on PATH.
home=${0%/*}/..
name=${0##*/}
reply=$home/reply.$$
PATH=/usr/bin:/bin:$PATH mkfifo -m 600 "$reply" || exit 1
exec 9<>"$reply"
# A tool's arguments can hold anything, such as lines that would read as further calls.
if [ "$name" = sleep ]; then echo "$$ $name $*"; else echo "$$ $name"; fi >"$home/calls"
while IFS= read -r line <&9; do
    case $line in
    1*) printf '%s\n' "${line#?}" ;;
    2*) printf '%s\n' "${line#?}" >&2 ;;
    pass) break ;;
    *) exit "${line#?}" ;;
    esac
done
exec 9<&-
set -f
IFS=:
is_past=
for folder in $PATH; do
    if [ "$folder/$name" -ef "$0" ]; then
        is_past=yes
    elif [ -n "$is_past" ] && [ -f "$folder/$name" ] && [ -x "$folder/$name" ]; then
        exec "$folder/$name" "$@"
    fi
done
echo "$name: not found" >&2
exit 127
