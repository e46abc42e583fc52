exec 99<&0 </dev/null;
__deskhand_dump() {
  local IFS=$'\n' __deskhand_name;
  for __deskhand_name in $(builtin compgen -v); do
    builtin printf '%s\0' "$__deskhand_name";
    builtin declare -p "$__deskhand_name";
    builtin printf '\0';
  done;
  builtin printf '\0';
};
__deskhand_save() {
  __deskhand_status=$?;
  builtin set +eux;
  {
    __deskhand_dump;
    builtin unset -f __deskhand_dump __deskhand_save;
    builtin pwd -W || builtin printf '%s\n' "$PWD"; builtin printf '\0';
    builtin compgen -a -A function; builtin printf '\0';
    builtin declare -f; builtin alias -p; builtin printf '\0';
  } >&99;
};
IFS= read -r -d '' __deskhand_earlier <&99;
IFS= read -r -d '' __deskhand_command <&99;
__deskhand_dump >&99 2>/dev/null;
shopt -s expand_aliases;
trap '{ ! builtin declare -F __deskhand_save || __deskhand_save; } >/dev/null 2>&1' EXIT;
builtin eval "$__deskhand_earlier";
builtin eval "$__deskhand_command";
{ __deskhand_save; } 2>/dev/null;
builtin exit "$__deskhand_status"
