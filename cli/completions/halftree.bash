# shellcheck shell=bash
# Completes halftree's commands and options, which it reads from --help, and otherwise file names.

_halftree() {
  local program=$1 word=$2 before=$3 offered
  if ((COMP_CWORD == 1)); then
    offered=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z-][a-z-]*\) .*/\1/p')
  elif [[ $word == -* && $before != = ]]; then
    offered=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n 's/^  \(--[a-z0-9-]*\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$word")
}

complete -o default -F _halftree halftree
