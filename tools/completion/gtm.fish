# Fish completion for gtm.
function __gtm_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null
end
complete -c gtm -f -a '(__gtm_offers | string match -v :files)'
complete -c gtm -F -n 'contains -- :files (__gtm_offers)'
