# shellcheck shell=bash
# Completion for kwhet in bash. When the command offers nothing, bash offers files.
_kwhet() {
  mapfile -t COMPREPLY < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _kwhet kwhet
