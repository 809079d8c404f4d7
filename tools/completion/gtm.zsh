#compdef gtm
local -a lines=(${(f)"$($words[1] --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
compadd -- ${lines:#(:files|*=)}
compadd -S '' -- ${(M)lines:#*=}
if [[ $lines[-1] == :files ]]; then
  compset -P 1 '*='
  _files
fi
