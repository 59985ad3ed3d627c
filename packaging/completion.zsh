#compdef kwhet
local -a offers
offers=(${(f)"$(${words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
compadd -a offers || _files
