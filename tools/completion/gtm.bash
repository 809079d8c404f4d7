# Bash completion for gtm.
_gtm() {
  local cur words cword lines
  # Keeps TABLE=FILE as one word.
  _get_comp_words_by_ref -n = cur words cword
  mapfile -t lines < <("$1" --complete "${words[@]:1:cword}" 2>/dev/null)
  COMPREPLY=()
  if [[ ${lines[*]: -1} == :files ]]; then
    unset 'lines[-1]'
    cur=${cur#*=}
    _filedir
  fi
  COMPREPLY+=("${lines[@]}")
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace; fi
}
complete -F _gtm gtm
