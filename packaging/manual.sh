#!/bin/sh
# Usage: manual.sh PROGRAM VERSION PREFIX
# Prints the man page, made from the program's own --help so that the two cannot disagree.
set -eu

program=$1
commands=$("$program" --help | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')
[ -n "$commands" ]

# Options become tagged paragraphs. Other indented lines are examples, and keep their layout.
# shellcheck disable=SC2016 # the backquotes are the help's
to_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/" -e 's/`\([^`]*\)`/\\fB\1\\fR/g' | awk '
        /^Usage: / { print ".B " substr($0, 8); next }
        /^[A-Z][A-Za-z ]*:$/ { print ".PP\n.I " $0; next }
        /^  \\-\\-/ {
            split(substr($0, 3), columns, /  +/)
            print ".TP\n.B " columns[1]
            if (columns[2] != "") print columns[2]
            next
        }
        /^                / { sub(/^ +/, ""); print "\\&" $0; next }
        /^ / { print ".nf\n" $0 "\n.fi"; next }
        /^$/ { print ".PP"; next }
        { print }' | uniq
}

printf '%s\n' ".TH ORRERY 1 \"\" \"Orrery $2\"" .nh '.ad l' '.SH NAME' \
    'orrery \- deterministic game server for worlds of planets' '.SH DESCRIPTION'
"$program" --help | to_roff
echo '.SH COMMANDS'
for command in $commands; do
    echo ".SS $command"
    "$program" "$command" --help | to_roff
done
printf '%s\n' '.SH SIGNALS' .TP '.B SIGHUP' \
    'Makes serve read its secrets and its certificate again. With no such files it stops.' \
    .TP '.B SIGINT, SIGTERM' 'Stop it; the second after any \fB\-\-drain\fR.'
printf '%s\n' '.SH FILES' .TP ".I $3/share/orrery/scenarios" 'Worlds to serve or to start from.' \
    .TP ".I $3/share/doc/orrery" 'The manual: scenarios, the protocol, logs and operations.'
